package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import java.util.function.Predicate;

/** The types that one argument of a function may have, seen without Nullable and LowCardinality. */
public record ParameterType(String description, Predicate<Type> accepts) {
    public static final ParameterType ANY = new ParameterType("Any", type -> true);
    public static final ParameterType INTEGER = new ParameterType("Integer", Type::isInteger);
    public static final ParameterType NUMBER = new ParameterType("Number", Type::isNumber);
    /** Also Decimals of more than 38 digits, which DuckDB sees as text, so the binder must not give them to SQL for numbers. */
    public static final ParameterType NUMBER_OR_WIDE_DECIMAL =
            new ParameterType("Number", type -> type.isNumber() || type.isDecimal());

    public static final ParameterType TEXT = new ParameterType("String", Type::isText);
    public static final ParameterType TIME = new ParameterType("DateTime", Type::isDateTime);
    public static final ParameterType DATE_OR_TIME =
            new ParameterType("Date or DateTime", type -> type.isDate() || type.isDateTime());
    public static final ParameterType ARRAY = new ParameterType("Array", ArrayType.class::isInstance);
    public static final ParameterType MAP = new ParameterType("Map", MapType.class::isInstance);
    public static final ParameterType TUPLE = new ParameterType("Tuple", TupleType.class::isInstance);
    public static final ParameterType CONDITION = new ParameterType(
            "Condition", type -> type.isInteger() || type.kind() == TypeKind.FLOAT || type.kind() == TypeKind.NOTHING);
}
