package dev.penstock.internal.sql.analyze;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.AggregateRegistry;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.operator.MembershipFunctions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.SettingsClause;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Applies the query settings that change what a call means. */
record CallSettingsRewriter(Settings settings) {
    private static final List<Setting<Boolean>> SCALAR_FLAGS =
            List.of(QuerySettings.TRANSFORM_NULL_IN, QuerySettings.CAST_KEEPS_NULLABLE, QuerySettings.NAMED_TUPLES);
    private static final Pattern PLAIN_NAME = Pattern.compile("(?!(?i:null|true|false)$)[A-Za-z_]\\w*");

    /** For a table's own expressions, such as its keys, which must mean the same in every session. */
    static AnalysisContext withoutScalarFlags(AnalysisContext context) {
        AnalysisContext plain = context;
        for (Setting<Boolean> flag : SCALAR_FLAGS) {
            plain = plain.settings().get(flag) ? plain.with(SettingsClause.of(flag, false)) : plain;
        }
        return plain;
    }

    /** The aggregate function that is called in place of the written one. */
    String aggregate(String name) {
        String chosen = name.equalsIgnoreCase("countDistinct") && settings.isGiven(QuerySettings.COUNT_DISTINCT)
                ? settings.get(QuerySettings.COUNT_DISTINCT)
                : name;
        return settings.get(QuerySettings.AGGREGATES_NULL_FOR_EMPTY) ? AggregateRegistry.nullForEmpty(chosen) : chosen;
    }

    /** Whether IN takes a NULL in its first argument for a value. */
    boolean matchesNulls(List<Term> arguments) {
        return settings.get(QuerySettings.TRANSFORM_NULL_IN)
                && !arguments.isEmpty()
                && MembershipFunctions.mayHoldNull(arguments.get(0).type());
    }

    /** The variant of IN or NOT IN. Those that match NULLs have other names, so that pruning does not take them for IN. */
    String membership(String name, List<Term> arguments) {
        if (!matchesNulls(arguments)) {
            return name;
        }
        return name.equals("in") || name.equals("globalIn") ? "nullIn" : "notNullIn";
    }

    /** The arguments of a call, where those of a CAST may name a Nullable type instead. */
    List<Term> arguments(String name, List<Term> given) {
        if (name.equalsIgnoreCase("CAST")
                && settings.get(QuerySettings.CAST_KEEPS_NULLABLE)
                && given.size() == 2
                && given.get(0).type().isNullable()
                && given.get(1) instanceof Constant target
                && target.value() instanceof Bytes text) {
            Type type = Parser.type(text.toString());
            if (!type.isContainer() && type.kind() != TypeKind.LOW_CARDINALITY && !Types.hasDynamicValues(type)) {
                return List.of(given.get(0), Constant.of(type.nullable().toString()));
            }
        }
        return given;
    }

    boolean namesTuples() {
        return settings.get(QuerySettings.NAMED_TUPLES);
    }

    /** A tuple takes the names of its elements if they are all plain, and differ. */
    static Term named(Term tuple, List<String> names) {
        return names.stream().allMatch(PLAIN_NAME.asMatchPredicate())
                        && Set.copyOf(names).size() == names.size()
                ? Terms.tuple(
                        IntStream.range(0, names.size())
                                .mapToObj(i -> Casts.element(tuple, i))
                                .toList(),
                        names)
                : tuple;
    }
}
