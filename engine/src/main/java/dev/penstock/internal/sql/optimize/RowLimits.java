package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.TOO_MANY_ROWS;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.OptionalLong;

/** Plan steps that hold a relation to a number of rows while it runs. */
public final class RowLimits {
    private RowLimits() {}

    /** Applies {@code max_rows_to_group_by} to the result of a GROUP BY. The groups that remain are complete. */
    public static Relation ofGroups(Relation groups, Settings settings) {
        long most = settings.get(LimitSettings.GROUPS);
        if (most == 0) {
            return groups;
        }
        if (!settings.get(LimitSettings.GROUP_OVERFLOW).equals(LimitSettings.THROW)) {
            return cut(groups, LongMath.saturatedAdd(most, 1), settings);
        }
        String text = LimitSettings.exceeded(
                "rows to GROUP BY", LimitSettings.GROUPS, LimitSettings.GROUP_OVERFLOW, settings);
        return failing(groups, new WindowSpec(List.of(), List.of()).apply(INT64, "count"), most, TOO_MANY_ROWS, text);
    }

    /** Ends the rows with the block that has the given one. */
    static Relation cut(Relation rows, long count, Settings settings) {
        long kept = LimitSettings.inWholeBlocks(count, settings);
        return kept > Long.MAX_VALUE / 2 ? rows : new Relation.Limit(rows, 0, OptionalLong.of(kept));
    }

    /** Fails the query if it asks for more than so many of the rows. */
    static Relation failingAfter(Relation rows, long most, ErrorCode code, String text) {
        return failing(rows, WindowSpec.rowNumber(List.of(), List.of()), most, code, text);
    }

    private static Relation failing(Relation rows, Term window, long most, ErrorCode code, String text) {
        Assignment count = Assignment.of(window);
        Term fits = BasicTerms.compare(count.variable(), Operator.LESS_OR_EQUALS, new Constant(INT64, most));
        return new Relation.Filter(
                new Relation.Window(rows, List.of(count)),
                BasicTerms.ifElse(UINT8, fits, new Constant(UINT8, 1L), Terms.failure(UINT8, code, text)));
    }
}
