package dev.penstock.internal.sql.function;

import com.google.common.primitives.Ints;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.UuidAndIpText;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the narrowest network that contains an IP address. IPv4 is treated as its part of IPv6, {@code ::ffff:0:0/96}.
 * Two networks are either nested or apart, so the answer is the last network that starts at or before the address, or
 * one around that. As in {@link DictionaryIndex}, row 0 is not indexed, and stands for no match.
 */
final class IpPrefixIndex {
    private static final long IPV4_MAPPED = 0xFFFFL << Integer.SIZE;
    private static final int IPV6_BITS = 128;

    private record Network(long high, long low, int length, int row) {}

    /** These are by position: the distinct networks in the order of their first address, the wider before the narrower. */
    private final long[] highs;

    private final long[] lows;
    private final int[] lengths;
    private final int[] rows;

    /** The position of the narrowest network around this one, or -1. */
    private final int[] parents;

    /** @param prefixes in CIDR notation. An address without a length is a network of its own */
    IpPrefixIndex(BytesColumn prefixes) {
        Comparator<Network> order = (left, right) -> {
            int byAddress = compare(left.high(), left.low(), right.high(), right.low());
            return byAddress != 0 ? byAddress : Integer.compare(left.length(), right.length());
        };
        Bits128Column parsed = new Bits128Column();
        List<Network> networks = new ArrayList<>();
        IntStream.range(1, prefixes.size())
                .mapToObj(row -> parse(prefixes, row, parsed))
                .sorted(order)
                .forEachOrdered(network -> {
                    if (networks.isEmpty() || order.compare(networks.get(networks.size() - 1), network) != 0) {
                        networks.add(network);
                    }
                });
        highs = networks.stream().mapToLong(Network::high).toArray();
        lows = networks.stream().mapToLong(Network::low).toArray();
        lengths = networks.stream().mapToInt(Network::length).toArray();
        rows = networks.stream().mapToInt(Network::row).toArray();
        parents = new int[rows.length];
        for (int i = 0; i < parents.length; i++) {
            parents[i] = around(i - 1, highs[i], lows[i]);
        }
    }

    private static Network parse(BytesColumn prefixes, int row, Bits128Column parsed) {
        byte[] text = prefixes.data();
        int from = prefixes.start(row);
        int to = prefixes.end(row);
        int slash = from;
        while (slash < to && text[slash] != '/') {
            slash++;
        }
        parsed.truncate(0);
        long ipv4 = UuidAndIpText.ipv4(text, from, slash);
        if (ipv4 >= 0) {
            parsed.add(0, IPV4_MAPPED | ipv4);
        }
        int bits = ipv4 >= 0 ? Integer.SIZE : IPV6_BITS;
        Integer given = slash == to
                ? Integer.valueOf(bits)
                : Ints.tryParse(new String(text, slash + 1, to - slash - 1, StandardCharsets.UTF_8));
        if (given == null
                || given < 0
                || given > bits
                || (ipv4 < 0 && !UuidAndIpText.addIpv6(text, from, slash, parsed))) {
            throw new DataException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "The key of row %d is no network such as 192.0.2.0/24: %s"
                            .formatted(
                                    row,
                                    SqlQuoting.string(
                                            new String(text, from, Math.min(to - from, 100), StandardCharsets.UTF_8))));
        }
        int length = given + IPV6_BITS - bits;
        return new Network(parsed.high(0) & mask(length), parsed.low(0) & mask(length - Long.SIZE), length, row);
    }

    /** The rows that can be found, in their order. */
    int[] distinctRows() {
        return Arrays.stream(rows).sorted().toArray();
    }

    /** The addresses are IPv4 as numbers, or IPv6 as numbers or as strings of 16 bytes. */
    int[] find(Column addresses) {
        int[] found = new int[addresses.size()];
        if (addresses instanceof LongColumn numbers) {
            Arrays.setAll(found, i -> find(0, IPV4_MAPPED | numbers.getLong(i)));
        } else if (addresses instanceof Bits128Column numbers) {
            Arrays.setAll(found, i -> find(numbers.high(i), numbers.low(i)));
        } else {
            BytesColumn strings = (BytesColumn) addresses;
            ByteBuffer bytes = ByteBuffer.wrap(strings.data());
            Arrays.setAll(
                    found, i -> find(bytes.getLong(strings.start(i)), bytes.getLong(strings.start(i) + Long.BYTES)));
        }
        return found;
    }

    private int find(long high, long low) {
        int after = 0;
        for (int end = rows.length; after < end; ) {
            int middle = (after + end) >>> 1;
            if (compare(highs[middle], lows[middle], high, low) <= 0) {
                after = middle + 1;
            } else {
                end = middle;
            }
        }
        int network = around(after - 1, high, low);
        return network < 0 ? 0 : rows[network];
    }

    /** The first that contains the address, of a network and those around it, or -1. */
    private int around(int first, long high, long low) {
        int network = first;
        while (network >= 0
                && ((high & mask(lengths[network])) != highs[network]
                        || (low & mask(lengths[network] - Long.SIZE)) != lows[network])) {
            network = parents[network];
        }
        return network;
    }

    private static long mask(int leadingBits) {
        return leadingBits <= 0 ? 0 : -1L << Math.max(0, Long.SIZE - leadingBits);
    }

    private static int compare(long leftHigh, long leftLow, long rightHigh, long rightLow) {
        return leftHigh == rightHigh
                ? Long.compareUnsigned(leftLow, rightLow)
                : Long.compareUnsigned(leftHigh, rightHigh);
    }
}
