package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_IPV4;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_IPV6;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_UUID;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.type.SimpleType;
import java.util.UUID;
import java.util.stream.IntStream;

/** UUIDs and IP addresses, to and from text. */
public final class UuidAndIpText {
    private static final int GROUPS = 8;
    private static final long MAPPED_IPV4 = 0xFFFFL << Integer.SIZE;

    /** The text of each octet with a dot after it, in four bytes each, and room to copy whole words from. */
    private static final byte[] OCTETS = IntStream.range(0, 256 + 8)
            .mapToObj(octet -> Strings.padEnd(octet + ".", 4, ' '))
            .collect(joining())
            .getBytes(US_ASCII);

    private static final int OCTET_DIGITS = 3;

    /** By the number of digits, of which an octet has at least one, and no zero in front. */
    private static final int[] LEAST_OCTETS = {256, 0, 10, 100};

    private UuidAndIpText() {}

    static void parseUuid(byte[] bytes, int from, int to, Column column) {
        boolean dashed = to - from == 36;
        int dash = dashed ? 1 : 0;
        if (dashed
                ? bytes[from + 8] == '-'
                        && bytes[from + 13] == '-'
                        && bytes[from + 18] == '-'
                        && bytes[from + 23] == '-'
                : to - from == 32) {
            long first = fourDigits(bytes, from) << 16 | fourDigits(bytes, from + 4);
            long second = fourDigits(bytes, from + 8 + dash) << 16 | fourDigits(bytes, from + 12 + 2 * dash);
            long third = fourDigits(bytes, from + 16 + 3 * dash) << 16 | fourDigits(bytes, to - 12);
            long fourth = fourDigits(bytes, to - 8) << 16 | fourDigits(bytes, to - 4);
            if ((first | second | third | fourth) >= 0) {
                ((Bits128Column) column).add(first << Integer.SIZE | second, third << Integer.SIZE | fourth);
                return;
            }
        }
        throw ParseRules.cannotParse(CANNOT_PARSE_UUID, bytes, from, to, SimpleType.UUID, "");
    }

    /** Negative unless all four are hexadecimal digits. */
    private static long fourDigits(byte[] bytes, int at) {
        return (long) Ascii.hexDigit(bytes[at]) << 12
                | Ascii.hexDigit(bytes[at + 1]) << 8
                | Ascii.hexDigit(bytes[at + 2]) << 4
                | Ascii.hexDigit(bytes[at + 3]);
    }

    static void parseIpv4(byte[] bytes, int from, int to, Column column) {
        long address = ipv4(bytes, from, to);
        if (address < 0) {
            throw ParseRules.cannotParse(CANNOT_PARSE_IPV4, bytes, from, to, SimpleType.IPV4, "");
        }
        ((LongColumn) column).add(address);
    }

    /** The address that is the whole of the range, or -1. */
    public static long ipv4(byte[] bytes, int from, int to) {
        long address = 0;
        int at = from;
        for (int part = 0; part < 4; part++) {
            if (part > 0 && (at == to || bytes[at++] != '.')) {
                return -1;
            }
            // The number of digits varies at random, so it is computed without a branch.
            long digits = NumberHashing.read(bytes, at, Math.min(OCTET_DIGITS, to - at)) ^ 0x30303030;
            int count = Long.numberOfTrailingZeros(Ascii.markBytesAboveNine(digits)) / Byte.SIZE;
            int aligned = (int) digits << (Byte.SIZE * (OCTET_DIGITS - count));
            int value = 100 * (aligned & 0xFF) + 10 * (aligned >> 8 & 0xFF) + (aligned >> 16 & 0xFF);
            if (value < LEAST_OCTETS[count] || value > 255) {
                return -1;
            }
            at += count;
            address = (address << Byte.SIZE) + value;
        }
        return at == to ? address : -1;
    }

    static void parseIpv6(byte[] bytes, int from, int to, Column column) {
        long mapped = ipv4(bytes, from, to);
        if (mapped >= 0) {
            ((Bits128Column) column).add(0, MAPPED_IPV4 | mapped);
        } else if (!addIpv6(bytes, from, to, (Bits128Column) column)) {
            throw ParseRules.cannotParse(CANNOT_PARSE_IPV6, bytes, from, to, SimpleType.IPV6, "");
        }
    }

    /** Returns false, and adds nothing, if the range is no IPv6 address. */
    public static boolean addIpv6(byte[] bytes, int from, int to, Bits128Column column) {
        long high = 0;
        long low = 0;
        int groups = 0;
        boolean gapSeen = false;
        int at = from;
        while (at < to && groups < GROUPS) {
            int bits = Short.SIZE;
            long value = 0;
            if (!gapSeen && at + 1 < to && bytes[at] == ':' && bytes[at + 1] == ':') {
                gapSeen = true;
                at += 2;
                int zeros = GROUPS - groups - groupCount(bytes, at, to);
                if (zeros < 1) {
                    return false;
                }
                for (; zeros > 0; zeros--, groups++) {
                    high = (high << bits) | (low >>> -bits);
                    low <<= bits;
                }
                continue;
            }
            if (at > from && bytes[at - 1] != ':' && bytes[at++] != ':') {
                return false;
            }
            int first = at;
            for (; at < to && at < first + 4 && Ascii.hexDigit(bytes[at]) >= 0; at++) {
                value = (value << 4) + Ascii.hexDigit(bytes[at]);
            }
            if (at < to && bytes[at] == '.') {
                bits = Integer.SIZE;
                value = ipv4(bytes, first, to);
                at = to;
            }
            if (at == first || value < 0) {
                return false;
            }
            high = (high << bits) | (low >>> -bits);
            low = (low << bits) | value;
            groups += bits / Short.SIZE;
        }
        if (at < to || groups != GROUPS) {
            return false;
        }
        column.add(high, low);
        return true;
    }

    /** The groups of 16 bits in the part of an address after its gap. An IPv4 address at the end counts as two. */
    private static int groupCount(byte[] bytes, int from, int to) {
        int groups = from == to ? 0 : 1;
        for (int at = from; at < to; at++) {
            groups += bytes[at] == ':' ? 1 : 0;
        }
        return Ascii.find(bytes, from, to, '.', '.') < to ? groups + 1 : groups;
    }

    static void printUuid(Column column, int row, BytesColumn output) {
        Bits128Column values = (Bits128Column) column;
        output.writeAscii(new UUID(values.high(row), values.low(row)).toString());
    }

    public static void printIpv4(long address, BytesColumn output) {
        printIpv4Network(address, output);
        printOctet(address, 0, output);
    }

    /** The first three octets, each with its dot. */
    public static void printIpv4Network(long address, BytesColumn output) {
        for (int shift = 24; shift > 0; shift -= Byte.SIZE) {
            printOctet(address >>> shift, 1, output);
        }
    }

    private static void printOctet(long bits, int dots, BytesColumn output) {
        int octet = (int) bits & 0xFF;
        int digits = 1 + ((9 - octet) >>> 31) + ((99 - octet) >>> 31);
        output.write(OCTETS, 4 * octet, 4 * octet + digits + dots);
    }

    /** The first of the longest runs of two or more zero groups becomes the gap. */
    public static void printIpv6(Column column, int row, BytesColumn output) {
        long high = ((Bits128Column) column).high(row);
        long low = ((Bits128Column) column).low(row);
        int gapEnd = 0;
        int gapLength = 0;
        int run = 0;
        for (int index = 0; index < GROUPS; index++) {
            run = group(high, low, index) == 0 ? run + 1 : 0;
            if (run > Math.max(1, gapLength)) {
                gapLength = run;
                gapEnd = index + 1;
            }
        }
        if (gapEnd == gapLength && (gapLength == 6 || (gapLength == 5 && group(high, low, 5) == 0xFFFF))) {
            output.writeAscii(gapLength == 6 ? "::" : "::ffff:");
            printIpv4(low, output);
            return;
        }
        for (int index = 0; index < GROUPS; index++) {
            if (index >= gapEnd || index < gapEnd - gapLength) {
                output.writeAscii(index == 0 || index == gapEnd ? "" : ":");
                output.writeAscii(Integer.toHexString(group(high, low, index)));
            } else if (index == gapEnd - 1) {
                output.writeAscii("::");
            }
        }
    }

    private static int group(long high, long low, int index) {
        return (int) ((index < GROUPS / 2 ? high : low) >>> (Short.SIZE * (3 - index % 4))) & 0xFFFF;
    }
}
