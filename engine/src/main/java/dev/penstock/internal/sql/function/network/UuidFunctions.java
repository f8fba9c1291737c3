package dev.penstock.internal.sql.function.network;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that generate and convert UUIDs. */
public final class UuidFunctions {
    private static final ParameterType IDENTIFIER = new ParameterType("UUID", type -> type == SimpleType.UUID);
    private static final ParameterType BINARY = new ParameterType("FixedString(16)", Bits128Terms.BINARY::equals);
    private static final Function<Object, Bytes> PRINTER = Bits128Terms.printer(SimpleType.UUID);
    private static final Function<Bytes, @Nullable Object> PARSER = Bits128Terms.parser(SimpleType.UUID.nullable());

    public static final List<FunctionDefinition> ROWS = List.of(
            generator("generateUUIDv4", "uuidv4()"),
            generator("generateUUIDv7", "uuidv7()"),
            scalar("UUIDToNum")
                    .takes(IDENTIFIER)
                    .java(Bits128Terms.BINARY, values -> Bits128Terms.binary((BigInteger) values[0])),
            scalar("UUIDNumToString")
                    .takes(BINARY)
                    .java(SimpleType.STRING, values -> PRINTER.apply(Bits128Terms.number(values[0]))),
            scalar("UUIDStringToNum").takes(TEXT).java(Bits128Terms.BINARY, values -> binary((Bytes) values[0])),
            scalar("UUIDv7ToDateTime").takes(IDENTIFIER).optional(TEXT).by(UuidFunctions::creationTime));

    private UuidFunctions() {}

    /** The argument only makes one call differ from another. */
    private static FunctionDefinition generator(String name, String sql) {
        return scalar(name)
                .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                .optional(ANY)
                .by(arguments -> new Template(SimpleType.UUID, Template.Form.VOLATILE, sql, List.of()));
    }

    private static Bytes binary(Bytes text) {
        return Bits128Terms.binary(PARSER.apply(text) instanceof BigInteger number ? number : BigInteger.ZERO);
    }

    private static Term creationTime(Arguments arguments) {
        ZoneId zone = arguments.count() > 1 ? ZonedType.zoneNamed(arguments.constantText(1)) : null;
        Kernel kernel = values -> {
            long high = ((BigInteger) values[0]).shiftRight(Long.SIZE).longValue();
            return (high >> 12 & 0xF) == 7 ? high >>> Short.SIZE : 0;
        };
        return Terms.java(new DateTime64Type(3, zone), kernel, arguments.get(0));
    }
}
