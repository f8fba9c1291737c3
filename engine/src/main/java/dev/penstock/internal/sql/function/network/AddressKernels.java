package dev.penstock.internal.sql.function.network;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.UuidAndIpText;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kernels that read IP addresses from text and test them against networks. */
final class AddressKernels {
    static final long MAPPED_IPV4 = 0xFFFFL << Integer.SIZE;

    private static final int IPV6_BITS = 128;
    private static final Pattern NETWORK = Pattern.compile("([^/]*)/(\\d{1,3})");

    private AddressKernels() {}

    /** An address of either version. An IPv4 address has only its low 32 bits. */
    private static final class Address {
        private final Bits128Column parsed = new Bits128Column();
        private boolean isVersion4;
        private long high;
        private long low;

        /** Returns false if the text is no address. */
        boolean parse(byte[] text, int from, int to) {
            high = 0;
            low = UuidAndIpText.ipv4(text, from, to);
            isVersion4 = low >= 0;
            if (isVersion4) {
                return true;
            }
            parsed.truncate(0);
            if (!UuidAndIpText.addIpv6(text, from, to, parsed)) {
                return false;
            }
            read(parsed, 0);
            return true;
        }

        void read(Column column, int row) {
            if (column instanceof BytesColumn texts) {
                if (!parse(texts.data(), texts.start(row), texts.end(row))) {
                    throw malformed(texts.get(row), "an IPv4 or IPv6 address");
                }
            } else if (column instanceof Bits128Column addresses) {
                isVersion4 = false;
                high = addresses.high(row);
                low = addresses.low(row);
            } else {
                isVersion4 = true;
                high = 0;
                low = ((LongColumn) column).getLong(row);
            }
        }

        /** How many of the last bits reach back to the first difference from another address. */
        int differingBits(Address other) {
            return high != other.high
                    ? 2 * Long.SIZE - Long.numberOfLeadingZeros(high ^ other.high)
                    : Long.SIZE - Long.numberOfLeadingZeros(low ^ other.low);
        }
    }

    static ColumnKernel isAddress(boolean version4) {
        return input -> {
            Address address = new Address();
            return Kernels.bytesToLong(
                            (text, from, to) -> address.parse(text, from, to) && address.isVersion4 == version4 ? 1 : 0)
                    .compute(input);
        };
    }

    /** A network is parsed again only when it differs from that of the row before. */
    static Column isInRange(KernelInput input) {
        Column addresses = input.column(0);
        BytesColumn networks = input.strings(1);
        Address address = new Address();
        Address network = new Address();
        int hostBits = 0;
        long[] results = new long[input.rowCount()];
        for (int row = 0; row < results.length; row++) {
            address.read(addresses, row);
            if (row == 0 || !repeats(networks, row)) {
                hostBits = parseNetwork(networks.get(row), network);
            }
            results[row] =
                    address.isVersion4 == network.isVersion4 && address.differingBits(network) <= hostBits ? 1 : 0;
        }
        return new LongColumn(results);
    }

    private static boolean repeats(BytesColumn texts, int row) {
        return Arrays.equals(
                texts.data(), texts.start(row - 1), texts.start(row), texts.data(), texts.start(row), texts.end(row));
    }

    /** Reads the network's address, and returns the number of bits in which its hosts differ. */
    private static int parseNetwork(Bytes text, Address network) {
        Matcher parts = NETWORK.matcher(new String(text.array(), ISO_8859_1));
        int hostBits = parts.matches() && network.parse(text.array(), 0, parts.end(1))
                ? (network.isVersion4 ? Integer.SIZE : 2 * Long.SIZE) - Integer.parseInt(parts.group(2))
                : -1;
        if (hostBits < 0) {
            throw malformed(text, "a network such as 10.0.0.0/8");
        }
        return hostBits;
    }

    private static DataException malformed(Bytes text, String expected) {
        return new DataException(
                CANNOT_PARSE_TEXT, "Cannot parse " + Ascii.excerpt(text.array(), 0, text.length()) + " as " + expected);
    }

    /** Gives an IPv4 address as a number and an IPv6 address as its bytes. A Nullable type takes bad text as NULL. */
    static ColumnKernel parsing(Type address) {
        ValueParser parser = ValueParsers.forCast(address);
        return input -> {
            BytesColumn texts = input.strings(0);
            Column parsed = Column.of(address);
            for (int row = 0; row < input.rowCount(); row++) {
                parser.parse(texts.data(), texts.start(row), texts.end(row), parsed);
            }
            Column values = NullableColumn.valuesOf(parsed);
            Column result = values instanceof LongColumn ? values : ClickHouseValueLayout.bytes(address.bare(), values);
            return parsed instanceof NullableColumn nullable
                    ? NullableColumn.of(input.resultType(), result, nullable.nulls())
                    : result;
        };
    }

    /** The first and the last address of each IPv6 network. */
    static Column ipv6Range(KernelInput input) {
        Bits128Column addresses = Bits128Terms.numbers(input.column(0));
        LongColumn prefixes = input.longs(1);
        int count = input.rowCount();
        long[] firstHighs = new long[count];
        long[] firstLows = new long[count];
        long[] lastHighs = new long[count];
        long[] lastLows = new long[count];
        for (int row = 0; row < count; row++) {
            int hostBits = IPV6_BITS - (int) Math.max(0, Math.min(prefixes.getLong(row), IPV6_BITS));
            firstHighs[row] = addresses.high(row) & ~ones(hostBits - Long.SIZE);
            firstLows[row] = addresses.low(row) & ~ones(hostBits);
            lastHighs[row] = addresses.high(row) | ones(hostBits - Long.SIZE);
            lastLows[row] = addresses.low(row) | ones(hostBits);
        }
        return new TupleColumn(List.of(
                new Bits128Column(new LongColumn(firstHighs), new LongColumn(firstLows)),
                new Bits128Column(new LongColumn(lastHighs), new LongColumn(lastLows))));
    }

    /** Prints IPv6 addresses with their last bytes cleared. A mapped IPv4 address has a count of its own. */
    static Column cutIpv6(KernelInput input) {
        Bits128Column addresses = Bits128Terms.numbers(input.column(0));
        Bits128Column cut = new Bits128Column();
        for (int row = 0; row < input.rowCount(); row++) {
            boolean isMapped = addresses.high(row) == 0 && (addresses.low(row) & ~ones(Integer.SIZE)) == MAPPED_IPV4;
            long bytes = input.longs(isMapped ? 2 : 1).getLong(row);
            if (bytes < 0 || bytes > Bits128Terms.BYTES) {
                throw new DataException(ILLEGAL_TYPE_OF_ARGUMENT, "cutIPv6 cuts from 0 to 16 bytes, not " + bytes);
            }
            int bits = (int) bytes * Byte.SIZE;
            cut.add(addresses.high(row) & ~ones(bits - Long.SIZE), addresses.low(row) & ~ones(bits));
        }
        return Bits128Terms.texts(SimpleType.IPV6, cut);
    }

    /** A word with so many of its low bits set, as far as it has them. */
    private static long ones(int count) {
        return count >= Long.SIZE ? -1 : (1L << Math.max(0, count)) - 1;
    }
}
