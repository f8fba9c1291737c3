package dev.penstock.internal.base.type;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The mark of the aggregate states that have the layout of Penstock 0.1, as in {@code AggregateFunction('0.1', uniq,
 * UInt64)}. A type's name always has it, so that it survives being stored and parsed. It is taken out only of what users
 * are shown, since they wrote the type without it.
 */
public final class LegacyLayouts {
    public static final String VERSION = "0.1";

    static final String UNMARKED = "AggregateFunction(";
    static final String MARKED = UNMARKED + "'" + VERSION + "', ";

    /** Quoted text and names are matched too, so that they are passed over whole. */
    private static final Pattern STATE_OR_QUOTED = Pattern.compile(
            "'[^'\\\\]*+(?:\\\\.[^'\\\\]*+)*+'|`[^`\\\\]*+(?:\\\\.[^`\\\\]*+)*+`|(\\bAggregateFunction\\((?!'))",
            Pattern.DOTALL);

    private LegacyLayouts() {}

    /** Whether SQL text may name the type of a state. */
    public static boolean mayHaveStates(String sql) {
        return sql.replace("Simple" + UNMARKED, "").contains(UNMARKED);
    }

    /** Marks every type of a state in canonical SQL text. The parser drops the marks of functions with one layout. */
    public static String marked(String sql) {
        return STATE_OR_QUOTED
                .matcher(sql)
                .replaceAll(match -> Matcher.quoteReplacement(match.group(1) == null ? match.group() : MARKED));
    }

    public static String shown(String sql) {
        return sql.replace(MARKED, UNMARKED);
    }

    public static boolean areIn(Type type) {
        return (type.bare().isContainer() || type.bare() instanceof AggregateFunctionType)
                && type.toString().contains(MARKED);
    }

    /** Whether two types are for the same states, but in different layouts. */
    public static boolean aloneDiffer(Type left, Type right) {
        return areIn(left) != areIn(right)
                && (left instanceof AggregateFunctionType state
                        ? state.isInterchangeableWith(right)
                        : shown(left.toString()).equals(shown(right.toString())));
    }
}
