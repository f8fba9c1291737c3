package dev.penstock.internal.function;

import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.function.Predicate;

/** The types that one argument of a function may have, seen without Nullable and LowCardinality. */
public record Parameter(String description, Predicate<Type> accepts) {
    public static final Parameter ANY = new Parameter("Any", type -> true);
    public static final Parameter INTEGER = new Parameter("Integer", Type::isInteger);
    public static final Parameter NUMBER = new Parameter("Number", Type::isNumber);
    public static final Parameter TEXT = new Parameter("String", Type::isText);
    public static final Parameter TIME = new Parameter("DateTime", Type::isDateTime);
    public static final Parameter DATE_OR_TIME =
            new Parameter("Date or DateTime", type -> type.isDate() || type.isDateTime());
    public static final Parameter ARRAY = new Parameter("Array", ArrayType.class::isInstance);
    public static final Parameter MAP = new Parameter("Map", MapType.class::isInstance);
    public static final Parameter TUPLE = new Parameter("Tuple", TupleType.class::isInstance);
    public static final Parameter CONDITION = new Parameter(
            "Condition", type -> type.isInteger() || type.kind() == Kind.FLOAT || type.kind() == Kind.NOTHING);
}
