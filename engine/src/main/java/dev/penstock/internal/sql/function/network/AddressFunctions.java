package dev.penstock.internal.sql.function.network;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.IPV4;
import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** IP addresses and their networks. */
public final class AddressFunctions {
    private static final ParameterType VERSION_4 = new ParameterType(
            "IPv4 or UInt32", type -> type == IPV4 || (type.isInteger() && UINT32.holds(IntegerType.of(type))));
    private static final ParameterType VERSION_6 =
            new ParameterType("IPv6 or FixedString(16)", type -> type == IPV6 || type.equals(Bits128Terms.BINARY));
    private static final ParameterType ADDRESS =
            new ParameterType("String, IPv4 or IPv6", type -> type == STRING || type == IPV4 || type == IPV6);

    private static final int IPV6_BITS = 128;
    private static final long MAPPED_IPV4 = 0xFFFFL << Integer.SIZE;
    private static final String FIRST_OCTETS =
            "concat_ws('.', CAST({0} AS BIGINT) >> 24, (CAST({0} AS BIGINT) >> 16) & 255, (CAST({0} AS BIGINT) >> 8) & 255, ";
    private static final Function<Object, Bytes> IPV6_PRINTER = Bits128Terms.printer(IPV6);
    private static final Function<Bytes, @Nullable Object> IPV4_PARSER = Bits128Terms.parser(IPV4.nullable());
    private static final Function<Bytes, @Nullable Object> IPV6_PARSER = Bits128Terms.parser(IPV6.nullable());
    private static final Pattern NETWORK = Pattern.compile("([^/]*)/(\\d{1,3})");

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("IPv4NumToString", "INET_NTOA")
                    .with(ANY_CASE)
                    .takes(VERSION_4)
                    .sql(STRING, FIRST_OCTETS + "CAST({0} AS BIGINT) & 255)"),
            scalar("IPv4NumToStringClassC").takes(VERSION_4).sql(STRING, FIRST_OCTETS + "'xxx')"),
            scalar("IPv6NumToString", "INET6_NTOA")
                    .with(ANY_CASE)
                    .takes(VERSION_6)
                    .java(STRING, values -> IPV6_PRINTER.apply(Bits128Terms.number(values[0]))),
            parsing(scalar("IPv4StringToNum", "INET_ATON").with(ANY_CASE), UINT32, Bits128Terms.parser(IPV4)),
            parsing(scalar("IPv4StringToNumOrNull"), UINT32.nullable(), IPV4_PARSER),
            parsing(scalar("IPv4StringToNumOrDefault"), UINT32, IPV4_PARSER),
            parsing(
                    scalar("IPv6StringToNum", "INET6_ATON").with(ANY_CASE),
                    Bits128Terms.BINARY,
                    Bits128Terms.parser(IPV6)),
            parsing(scalar("IPv6StringToNumOrNull"), Bits128Terms.BINARY.nullable(), IPV6_PARSER),
            parsing(scalar("IPv6StringToNumOrDefault"), Bits128Terms.BINARY, IPV6_PARSER),
            scalar("isIPv4String")
                    .takes(TEXT)
                    .java(UINT8, values -> address((Bytes) values[0]) instanceof Long ? 1L : 0L),
            scalar("isIPv6String")
                    .takes(TEXT)
                    .java(UINT8, values -> address((Bytes) values[0]) instanceof BigInteger ? 1L : 0L),
            scalar("IPv4ToIPv6").takes(VERSION_4).by(AddressFunctions::mapped),
            scalar("IPv4CIDRToRange").takes(VERSION_4, INTEGER).by(AddressFunctions::ipv4Range),
            scalar("IPv6CIDRToRange")
                    .takes(VERSION_6, INTEGER)
                    .java(new TupleType(List.of(IPV6, IPV6)), AddressFunctions::ipv6Range),
            scalar("cutIPv6").takes(VERSION_6, INTEGER, INTEGER).java(STRING, AddressFunctions::cut),
            scalar("isIPAddressInRange")
                    .with(SEES_NULLS)
                    .takes(ADDRESS, TEXT)
                    .by(arguments -> Terms.sql(
                            UINT8,
                            "coalesce({0}, 0)",
                            new KernelCall(UINT8, AddressFunctions::isInRange, arguments.all()))));

    private AddressFunctions() {}

    private static FunctionDefinition parsing(
            FunctionDefinition.Builder row, Type result, Function<Bytes, @Nullable Object> parser) {
        Kernel kernel = values -> {
            Object address = parser.apply((Bytes) values[0]);
            if (address == null) {
                return DefaultValues.of(result);
            }
            return address instanceof BigInteger wide ? Bits128Terms.binary(wide) : address;
        };
        return row.takes(TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> arguments.type(0).equals(result.bare())
                        ? Terms.retyped(arguments.get(0), result)
                        : Terms.java(result, kernel, arguments.get(0)));
    }

    /** A Long for IPv4, a BigInteger for IPv6, and null for neither. */
    private static @Nullable Object address(Bytes text) {
        return (text.toString().contains(":") ? IPV6_PARSER : IPV4_PARSER).apply(text);
    }

    private static Term mapped(Arguments arguments) {
        boolean typed = arguments.type(0) == IPV4;
        Kernel kernel = values -> {
            BigInteger address = BigInteger.valueOf(MAPPED_IPV4 | (Long) values[0]);
            return typed ? address : Bits128Terms.binary(address);
        };
        return Terms.java(typed ? IPV6 : Bits128Terms.BINARY, kernel, arguments.get(0));
    }

    private static Term ipv4Range(Arguments arguments) {
        Term hosts = Terms.sql(INT64, "4294967295 >> least(greatest(CAST({0} AS BIGINT), 0), 32)", arguments.get(1));
        return Terms.tuple(
                new TupleType(List.of(IPV4, IPV4)),
                List.of(
                        Terms.sql(IPV4, "CAST({0} AS BIGINT) & ~{1}", arguments.get(0), hosts),
                        Terms.sql(IPV4, "CAST({0} AS BIGINT) | {1}", arguments.get(0), hosts)));
    }

    private static Object ipv6Range(Object[] values) {
        BigInteger address = Bits128Terms.number(values[0]);
        int hostBits = IPV6_BITS - (int) Math.max(0, Math.min((Long) values[1], IPV6_BITS));
        return List.of(address.andNot(ones(hostBits)), address.or(ones(hostBits)));
    }

    private static Object cut(Object[] values) {
        BigInteger address = Bits128Terms.number(values[0]);
        boolean isMapped = address.andNot(ones(Integer.SIZE)).equals(BigInteger.valueOf(MAPPED_IPV4));
        long bytes = (Long) values[isMapped ? 2 : 1];
        if (bytes < 0 || bytes > Bits128Terms.BYTES) {
            throw new DataException(ILLEGAL_TYPE_OF_ARGUMENT, "cutIPv6 cuts from 0 to 16 bytes, not " + bytes);
        }
        return IPV6_PRINTER.apply(address.andNot(ones((int) bytes * Byte.SIZE)));
    }

    private static BigInteger ones(int count) {
        return BigInteger.ONE.shiftLeft(count).subtract(BigInteger.ONE);
    }

    private static Object isInRange(Object[] values) {
        Object address = values[0] instanceof Bytes text ? address(text) : values[0];
        if (address == null) {
            throw malformed((Bytes) values[0], "an IPv4 or IPv6 address");
        }
        Matcher parts = NETWORK.matcher(values[1].toString());
        Object network = parts.matches() ? address(Bytes.of(parts.group(1))) : null;
        int hostBits = network == null
                ? -1
                : (network instanceof Long ? Integer.SIZE : IPV6_BITS) - Integer.parseInt(parts.group(2));
        if (hostBits < 0) {
            throw malformed((Bytes) values[1], "a network such as 10.0.0.0/8");
        }
        boolean inside = address instanceof Long narrow
                ? network instanceof Long first && (narrow ^ first) >> hostBits == 0
                : network instanceof BigInteger start
                        && start.xor((BigInteger) address).and(ones(IPV6_BITS)).bitLength() <= hostBits;
        return inside ? 1L : 0L;
    }

    private static DataException malformed(Bytes text, String expected) {
        return new DataException(
                CANNOT_PARSE_TEXT, "Cannot parse " + Ascii.excerpt(text.array(), 0, text.length()) + " as " + expected);
    }
}
