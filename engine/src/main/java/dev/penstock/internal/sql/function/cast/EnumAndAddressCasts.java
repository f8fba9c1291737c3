package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.spi.SqlQuoting;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Casts to Enum, IPv4, IPv6 and UUID. The types have no Nullable or LowCardinality wrapper. */
final class EnumAndAddressCasts {
    private static final long MAPPED_IPV4 = 0xFFFFL;

    private EnumAndAddressCasts() {}

    static Term toEnum(EnumType target, Term term) {
        if (term.type() instanceof EnumType source) {
            requireSameValues(source, target);
        }
        Set<BigDecimal> values = target.elements().stream()
                .map(element -> BigDecimal.valueOf(element.value()))
                .collect(Collectors.toSet());
        Conversion conversion = new Conversion(target, value -> {
            BigDecimal number = BoxedNumberConversions.exact(term.type(), value);
            if (!values.contains(number)) {
                throw new DataException(
                        target.storage().holds(number.toBigInteger()) ? UNKNOWN_ELEMENT_OF_ENUM : CANNOT_CONVERT_TYPE,
                        target + " has no element with the value " + number);
            }
            return value;
        });
        return conversion.of(
                term,
                values.stream().map(BigDecimal::toString).collect(joining(", ", "list_contains([", "], {0})")),
                "{0}");
    }

    private static void requireSameValues(EnumType source, EnumType target) {
        Map<String, Integer> values =
                target.elements().stream().collect(Collectors.toMap(EnumType.Element::name, EnumType.Element::value));
        for (EnumType.Element element : source.elements()) {
            if (values.getOrDefault(element.name(), element.value()) != element.value()) {
                throw new PenstockException(
                        CANNOT_CONVERT_TYPE,
                        "The conversion would change the value of " + SqlQuoting.string(element.name())
                                + " in the Enum. Convert it to a String first");
            }
        }
    }

    static Term toIpv6(Term address) {
        ColumnKernel kernel = input -> {
            LongColumn narrow = input.longs(0);
            return new Bits128Column(
                    new LongColumn(new long[narrow.size()]),
                    LongColumn.of(narrow.size(), row -> MAPPED_IPV4 << Integer.SIZE | narrow.getLong(row)));
        };
        return KernelTerms.of(SimpleType.IPV6, kernel, address);
    }

    static Term toIpv4(Term address) {
        ColumnKernel kernel = input -> {
            Bits128Column wide = input.bits128(0);
            return LongColumn.of(wide.size(), row -> {
                if (wide.high(row) != 0 || (wide.low(row) != 0 && wide.low(row) >>> Integer.SIZE != MAPPED_IPV4)) {
                    throw new DataException(
                            CANNOT_CONVERT_TYPE, "Only an IPv6 address in ::ffff:0:0/96 can become an IPv4");
                }
                return UINT32.wrap(wide.low(row));
            });
        };
        return KernelTerms.of(SimpleType.IPV4, kernel, address);
    }

    /** Reads 16 bytes as they lie in ClickHouse's memory, where a UUID is two little-endian halves. */
    static Term fromBytes(Type target, Term bytes) {
        return KernelTerms.of(target, input -> ClickHouseValueLayout.bits128(target, input.strings(0)), bytes);
    }
}
