package dev.penstock.internal.function.string;

import static dev.penstock.internal.error.ErrorCode.TOO_LARGE_STRING_SIZE;

import dev.penstock.internal.error.DataException;
import java.math.BigInteger;
import java.util.Optional;

/** Bytes as one number in Bitcoin's alphabet, with a 1 for each leading zero byte. */
final class Base58 {
    private static final String DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    private static final BigInteger BASE = BigInteger.valueOf(DIGITS.length());

    /** The work grows with the square of the length. */
    private static final int LONGEST_INPUT_BYTES = 10_000;

    private Base58() {}

    static String encode(byte[] bytes) {
        checkLength(bytes.length);
        StringBuilder digits = new StringBuilder();
        for (BigInteger rest = new BigInteger(1, bytes); rest.signum() > 0; rest = rest.divide(BASE)) {
            digits.append(DIGITS.charAt(rest.mod(BASE).intValue()));
        }
        for (int i = 0; i < bytes.length && bytes[i] == 0; i++) {
            digits.append(DIGITS.charAt(0));
        }
        return digits.reverse().toString();
    }

    static Optional<byte[]> decode(String digits) {
        checkLength(digits.length());
        BigInteger number = BigInteger.ZERO;
        int zeros = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = DIGITS.indexOf(digits.charAt(i));
            if (digit < 0) {
                return Optional.empty();
            }
            number = number.multiply(BASE).add(BigInteger.valueOf(digit));
            zeros += number.signum() == 0 ? 1 : 0;
        }
        int size = (number.bitLength() + Byte.SIZE - 1) / Byte.SIZE;
        byte[] signed = number.toByteArray();
        byte[] bytes = new byte[zeros + size];
        System.arraycopy(signed, signed.length - size, bytes, zeros, size);
        return Optional.of(bytes);
    }

    private static void checkLength(int length) {
        if (length > LONGEST_INPUT_BYTES) {
            throw new DataException(
                    TOO_LARGE_STRING_SIZE, "Base58 takes at most " + LONGEST_INPUT_BYTES + " bytes. Use base64");
        }
    }
}
