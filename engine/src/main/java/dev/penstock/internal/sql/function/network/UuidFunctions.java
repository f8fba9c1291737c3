package dev.penstock.internal.sql.function.network;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.time.ZoneId;
import java.util.List;

/** The functions that generate and convert UUIDs. */
public final class UuidFunctions {
    private static final ParameterType IDENTIFIER = new ParameterType("UUID", type -> type == SimpleType.UUID);
    private static final ParameterType BINARY = new ParameterType("FixedString(16)", Bits128Terms.BINARY::equals);
    private static final ValueParser PARSER = ValueParsers.forCast(SimpleType.UUID.nullable());

    public static final List<FunctionDefinition> ROWS = List.of(
            generator("generateUUIDv4", "uuidv4()"),
            generator("generateUUIDv7", "uuidv7()"),
            scalar("UUIDToNum")
                    .takes(IDENTIFIER)
                    .kernel(Bits128Terms.BINARY, input -> Bits128Terms.binary(input.column(0))),
            scalar("UUIDNumToString")
                    .takes(BINARY)
                    .kernel(SimpleType.STRING, input -> Bits128Terms.texts(SimpleType.UUID, input.column(0))),
            scalar("UUIDStringToNum").takes(TEXT).kernel(Bits128Terms.BINARY, input -> binary(input.strings(0))),
            scalar("UUIDv7ToDateTime").takes(IDENTIFIER).optional(TEXT).by(UuidFunctions::creationTime));

    private UuidFunctions() {}

    /** The argument only makes one call differ from another. */
    private static FunctionDefinition generator(String name, String sql) {
        return scalar(name)
                .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                .optional(ANY)
                .by(arguments -> new Template(SimpleType.UUID, Template.Form.VOLATILE, sql, List.of()));
    }

    /** Text that is no UUID gives zeros. */
    private static Column binary(BytesColumn texts) {
        NullableColumn parsed = NullableColumn.of(SimpleType.UUID);
        for (int row = 0; row < texts.size(); row++) {
            PARSER.parse(texts.data(), texts.start(row), texts.end(row), parsed);
        }
        return Bits128Terms.binary(parsed.values());
    }

    private static Term creationTime(Arguments arguments) {
        ZoneId zone = arguments.count() > 1 ? ZonedType.zoneNamed(arguments.constantText(1)) : null;
        ColumnKernel kernel = input -> {
            Bits128Column ids = input.bits128(0);
            return LongColumn.of(
                    ids.size(), row -> (ids.high(row) >> 12 & 0xF) == 7 ? ids.high(row) >>> Short.SIZE : 0);
        };
        return Terms.kernel(new DateTime64Type(3, zone), kernel, arguments.get(0));
    }
}
