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

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.text.UuidAndIpText;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** IP addresses and their networks. */
public final class AddressFunctions {
    private static final ParameterType VERSION_4 = new ParameterType(
            "IPv4 or UInt32", type -> type == IPV4 || (type.isInteger() && UINT32.holds(IntegerType.of(type))));
    private static final ParameterType VERSION_6 =
            new ParameterType("IPv6 or FixedString(16)", type -> type == IPV6 || type.equals(Bits128Terms.BINARY));
    private static final ParameterType ADDRESS =
            new ParameterType("String, IPv4 or IPv6", type -> type == STRING || type == IPV4 || type == IPV6);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("IPv4NumToString", "INET_NTOA")
                    .with(ANY_CASE)
                    .takes(VERSION_4)
                    .kernel(STRING, Kernels.longToBytes(UuidAndIpText::printIpv4)),
            scalar("IPv4NumToStringClassC").takes(VERSION_4).kernel(STRING, Kernels.longToBytes((address, text) -> {
                UuidAndIpText.printIpv4Network(address, text);
                text.writeAscii("xxx");
            })),
            scalar("IPv6NumToString", "INET6_NTOA")
                    .with(ANY_CASE)
                    .takes(VERSION_6)
                    .kernel(STRING, input -> Bits128Terms.texts(IPV6, input.column(0))),
            parsing(scalar("IPv4StringToNum", "INET_ATON").with(ANY_CASE), UINT32, IPV4),
            parsing(scalar("IPv4StringToNumOrNull"), UINT32.nullable(), IPV4.nullable()),
            parsing(scalar("IPv4StringToNumOrDefault"), UINT32, IPV4.nullable()),
            parsing(scalar("IPv6StringToNum", "INET6_ATON").with(ANY_CASE), Bits128Terms.BINARY, IPV6),
            parsing(scalar("IPv6StringToNumOrNull"), Bits128Terms.BINARY.nullable(), IPV6.nullable()),
            parsing(scalar("IPv6StringToNumOrDefault"), Bits128Terms.BINARY, IPV6.nullable()),
            scalar("isIPv4String").takes(TEXT).kernel(UINT8, AddressKernels.isAddress(true)),
            scalar("isIPv6String").takes(TEXT).kernel(UINT8, AddressKernels.isAddress(false)),
            scalar("IPv4ToIPv6").takes(VERSION_4).with(PROPAGATES_NULLS).by(AddressFunctions::mapped),
            scalar("IPv4CIDRToRange").takes(VERSION_4, INTEGER).by(AddressFunctions::ipv4Range),
            scalar("IPv6CIDRToRange")
                    .takes(VERSION_6, INTEGER)
                    .kernel(new TupleType(List.of(IPV6, IPV6)), AddressKernels::ipv6Range),
            scalar("cutIPv6").takes(VERSION_6, INTEGER, INTEGER).kernel(STRING, AddressKernels::cutIpv6),
            scalar("isIPAddressInRange").with(SEES_NULLS).takes(ADDRESS, TEXT).by(AddressFunctions::isInRange));

    private AddressFunctions() {}

    /** Text that is no address is an error, unless the address's type is Nullable. It then gives the result's default. */
    private static FunctionDefinition parsing(FunctionDefinition.Builder row, Type result, Type address) {
        ColumnKernel parser = AddressKernels.parsing(address);
        ColumnKernel kernel = input -> NullableColumn.asType(result, parser.compute(input));
        return row.takes(TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> arguments.type(0).equals(result.bare())
                        ? Terms.retyped(arguments.get(0), result)
                        : Terms.kernel(result, kernel, arguments.get(0)));
    }

    private static Term isInRange(Arguments arguments) {
        Term inside = KernelCall.of(UINT8, AddressKernels::isInRange, arguments.all());
        return arguments.types().stream().anyMatch(Type::isNullable)
                ? Terms.sql(UINT8, "coalesce({0}, 0)", inside)
                : inside;
    }

    private static Term mapped(Arguments arguments) {
        boolean typed = arguments.type(0) == IPV4;
        ColumnKernel kernel = input -> {
            LongColumn narrow = input.longs(0);
            Column addresses = new Bits128Column(
                    new LongColumn(new long[narrow.size()]),
                    LongColumn.of(narrow.size(), row -> AddressKernels.MAPPED_IPV4 | narrow.getLong(row)));
            return typed ? addresses : ClickHouseValueLayout.bytes(IPV6, addresses);
        };
        return Terms.kernel(typed ? IPV6 : Bits128Terms.BINARY, kernel, arguments.get(0));
    }

    private static Term ipv4Range(Arguments arguments) {
        Term hosts = Terms.sql(INT64, "4294967295 >> least(greatest(CAST({0} AS BIGINT), 0), 32)", arguments.get(1));
        return Terms.tuple(
                new TupleType(List.of(IPV4, IPV4)),
                List.of(
                        Terms.sql(IPV4, "CAST({0} AS BIGINT) & ~{1}", arguments.get(0), hosts),
                        Terms.sql(IPV4, "CAST({0} AS BIGINT) | {1}", arguments.get(0), hosts)));
    }
}
