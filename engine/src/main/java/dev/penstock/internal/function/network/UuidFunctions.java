package dev.penstock.internal.function.network;

import static dev.penstock.internal.function.FunctionRow.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.TEXT;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.plan.Kernel;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.DateTime64Type;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.ZonedType;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that generate and convert UUIDs. */
public final class UuidFunctions {
    private static final Parameter IDENTIFIER = new Parameter("UUID", type -> type == SimpleType.UUID);
    private static final Parameter BINARY = new Parameter("FixedString(16)", Wide.BINARY::equals);
    private static final Function<Object, Bytes> PRINTER = Wide.printer(SimpleType.UUID);
    private static final Function<Bytes, @Nullable Object> PARSER = Wide.parser(SimpleType.UUID.nullable());

    public static final List<FunctionRow> ROWS = List.of(
            generator("generateUUIDv4", "uuidv4()"),
            generator("generateUUIDv7", "uuidv7()"),
            scalar("UUIDToNum").takes(IDENTIFIER).java(Wide.BINARY, values -> Wide.binary((BigInteger) values[0])),
            scalar("UUIDNumToString")
                    .takes(BINARY)
                    .java(SimpleType.STRING, values -> PRINTER.apply(Wide.number(values[0]))),
            scalar("UUIDStringToNum").takes(TEXT).java(Wide.BINARY, values -> binary((Bytes) values[0])),
            scalar("UUIDv7ToDateTime").takes(IDENTIFIER).optional(TEXT).by(UuidFunctions::creationTime));

    private UuidFunctions() {}

    /** The argument only makes one call differ from another. */
    private static FunctionRow generator(String name, String sql) {
        return scalar(name)
                .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                .optional(ANY)
                .by(arguments -> new Template(SimpleType.UUID, Template.Form.VOLATILE, sql, List.of()));
    }

    private static Bytes binary(Bytes text) {
        return Wide.binary(PARSER.apply(text) instanceof BigInteger number ? number : BigInteger.ZERO);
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
