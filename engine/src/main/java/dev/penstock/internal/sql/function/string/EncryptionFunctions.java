package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.OPENSSL_ERROR;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.spi.ErrorCode;
import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Encrypts and decrypts with AES. The arguments are the mode, the text, the key, the IV and GCM's additional data. */
public final class EncryptionFunctions {
    private static final Pattern MODE = Pattern.compile("(?i)aes-(128|192|256)-(ecb|cbc|cfb|cfb8|ofb|ctr|gcm)");
    private static final int BLOCK_BYTES = 16;

    private enum Action {
        ENCRYPT,
        DECRYPT,
        TRY_DECRYPT
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            row(scalar("encrypt").optional(TEXT, TEXT), Action.ENCRYPT, false),
            row(scalar("decrypt").optional(TEXT, TEXT), Action.DECRYPT, false),
            row(scalar("tryDecrypt").optional(TEXT, TEXT), Action.TRY_DECRYPT, false),
            row(scalar("aes_encrypt_mysql").optional(TEXT), Action.ENCRYPT, true),
            row(scalar("aes_decrypt_mysql").optional(TEXT), Action.DECRYPT, true));

    /** @param likeMysql whether a key or an IV may be longer than the cipher needs */
    private record Mode(String chaining, int keyBytes, boolean likeMysql) {
        boolean isGcm() {
            return chaining.equals("GCM");
        }

        Cipher newCipher() {
            boolean pads = chaining.equals("ECB") || chaining.equals("CBC");
            try {
                return Cipher.getInstance("AES/" + chaining + (pads ? "/PKCS5Padding" : "/NoPadding"));
            } catch (GeneralSecurityException e) {
                throw PenstockException.unsupported("AES in the mode " + chaining + " on this JVM");
            }
        }

        /** MySQL folds the rest of a long key onto its start. */
        SecretKeySpec key(byte[] given) {
            if (given.length < keyBytes || (given.length > keyBytes && !likeMysql)) {
                throw new DataException(BAD_ARGUMENTS, "The key must have " + keyBytes + " bytes, not " + given.length);
            }
            byte[] key = new byte[keyBytes];
            for (int at = 0; at < given.length; at++) {
                key[at % keyBytes] ^= given[at];
            }
            return new SecretKeySpec(key, "AES");
        }

        /** An empty IV stands for zeros, except in GCM. */
        @Nullable
        AlgorithmParameterSpec vector(byte[] given) {
            if (chaining.equals("ECB")) {
                return null;
            }
            if (isGcm()
                    ? given.length == 0
                    : given.length > 0 && (given.length < BLOCK_BYTES || (given.length > BLOCK_BYTES && !likeMysql))) {
                throw new DataException(
                        BAD_ARGUMENTS,
                        isGcm()
                                ? "GCM needs an IV"
                                : "The IV must have " + BLOCK_BYTES + " bytes, not " + given.length);
            }
            return isGcm()
                    ? new GCMParameterSpec(BLOCK_BYTES * Byte.SIZE, given)
                    : new IvParameterSpec(Arrays.copyOf(given, BLOCK_BYTES));
        }
    }

    private EncryptionFunctions() {}

    private static FunctionDefinition row(FunctionDefinition.Builder row, Action action, boolean likeMysql) {
        return row.takes(TEXT, TEXT, TEXT).with(PROPAGATES_NULLS).by(arguments -> {
            Mode mode = mode(arguments, likeMysql);
            if (arguments.get(2).traits().isConstant()
                    && arguments.environment().isStoredText()) {
                throw new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "A constant key of AES is supported only in a SELECT or an INSERT SELECT, since a definition would show it. Take the key from a column, or look it up by one with dictGet");
            }
            List<Term> operands = new ArrayList<>(arguments.all().subList(1, arguments.count()));
            operands.addAll(Collections.nCopies(5 - arguments.count(), Constant.of("")));
            return KernelCall.of(
                    action == Action.TRY_DECRYPT ? STRING.nullable() : STRING,
                    input -> apply(mode, action, input),
                    operands);
        });
    }

    private static Mode mode(Arguments arguments, boolean likeMysql) {
        Matcher name = MODE.matcher(arguments.constantText(0));
        if (!name.matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The mode must be aes-128, aes-192 or aes-256, and then -ecb, -cbc, -cfb, -cfb8, -ofb, -ctr or -gcm");
        }
        Mode mode = new Mode(
                name.group(2).toUpperCase(Locale.ROOT), Integer.parseInt(name.group(1)) / Byte.SIZE, likeMysql);
        if (likeMysql && (mode.isGcm() || mode.chaining().equals("CTR"))) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "MySQL has no mode " + mode.chaining() + ". Use encrypt and decrypt");
        }
        int mostArguments = mode.isGcm() ? 5 : mode.chaining().equals("ECB") && !likeMysql ? 3 : 4;
        if (arguments.count() > mostArguments) {
            throw new PenstockException(BAD_ARGUMENTS, "ECB takes no IV, and only GCM takes additional data");
        }
        return mode;
    }

    private static Column apply(Mode mode, Action action, KernelInput input) {
        NullableColumn results = input.newNullableResult();
        Cipher shared = mode.newCipher();
        for (int row = 0; row < input.rowCount(); row++) {
            byte[] text = bytes(input, 0, row);
            SecretKeySpec key = mode.key(bytes(input, 1, row));
            AlgorithmParameterSpec vector = mode.vector(bytes(input, 2, row));
            if (action != Action.ENCRYPT && text.length == 0) {
                results.append(Bytes.EMPTY);
                continue;
            }
            if (action != Action.ENCRYPT && mode.isGcm() && text.length < BLOCK_BYTES) {
                throw new DataException(BAD_ARGUMENTS, "The encrypted text is shorter than the tag of GCM");
            }
            // A cipher refuses to encrypt twice with one key and IV in GCM, which ClickHouse allows.
            Cipher cipher = mode.isGcm() && action == Action.ENCRYPT ? mode.newCipher() : shared;
            try {
                cipher.init(action == Action.ENCRYPT ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE, key, vector);
                if (mode.isGcm()) {
                    cipher.updateAAD(bytes(input, 3, row));
                }
                results.append(new Bytes(cipher.doFinal(text)));
            } catch (GeneralSecurityException e) {
                if (action != Action.TRY_DECRYPT) {
                    throw new DataException(
                            OPENSSL_ERROR,
                            "A text cannot be decrypted. Check the key and the IV, or use tryDecrypt to get NULL");
                }
                results.addNull();
            }
        }
        return results;
    }

    private static byte[] bytes(KernelInput input, int argument, int row) {
        return ((Bytes) input.get(argument, row)).array();
    }
}
