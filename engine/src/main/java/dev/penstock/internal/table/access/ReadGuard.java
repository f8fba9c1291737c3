package dev.penstock.internal.table.access;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one check of what a query reads. The analyzer opens every table through it, at any depth, and asks it for each
 * column that it resolves. That cannot wait for the finished plan, because scalar subqueries run during analysis.
 *
 * @param filterContext where the conditions of a user's row policies are analyzed
 */
public record ReadGuard(TableName name, AccessContext access, Function<Principal, AnalysisContext> filterContext) {
    /** The privilege is checked first, so that an error does not tell whether the table exists. */
    public TableInput open(boolean isDictionary, Supplier<TableInput> opener) {
        Principal holder = access.holder();
        if (!access.readsTables()) {
            holder.require(Grant.of(Privilege.ALLOW_SQL_SECURITY_NONE));
        }
        boolean hasAllColumns = holder.has(Privilege.SELECT, name)
                || (isDictionary && holder.has(Privilege.DICT_GET, name))
                || SystemTableRule.needsNoGrant(name);
        if (!hasAllColumns) {
            holder.requireAny(Privilege.SELECT, name);
        }
        TableInput table = opener.get();
        Optional<SystemTableRule> rule = SystemTableRule.filtering(name, holder);
        TableInput rows = rule.isEmpty() && !hasPolicy()
                ? table
                : new BarrierInput(
                        table,
                        input -> Stream.concat(
                                        rule.stream().map(each -> each.condition(input, holder)), policies(input))
                                .toList());
        return hasAllColumns ? rows : new ColumnCheckedInput(rows, column -> requireColumn(table, column));
    }

    /** A virtual column, such as the id of a partition, may be made from any of the others. */
    private void requireColumn(TableInput table, String column) {
        if (table.columns().stream().noneMatch(declared -> declared.name().equals(column))
                && table.virtualColumns().stream()
                        .anyMatch(virtual -> virtual.name().equals(column))) {
            access.holder().require(Privilege.SELECT, name);
        }
        access.holder().require(Privilege.SELECT, name, column);
    }

    /** For dictGet and joinGet. All users share what these read, so no policy can filter it. */
    public void requireLookup(boolean isJoinTable) {
        access.holder().require(isJoinTable ? Privilege.SELECT : Privilege.DICT_GET, name);
        if (hasPolicy()) {
            throw access.holder()
                    .denial("A row policy hides rows of " + name + ", which a lookup would find. Use a JOIN");
        }
    }

    private boolean hasPolicy() {
        return access.subjects().stream()
                .anyMatch(subject -> !subject.rowFilters(name).isEmpty());
    }

    private Stream<Term> policies(TableInput table) {
        return access.subjects().stream()
                .flatMap(subject -> subject.rowFilters(name).stream().map(filter -> condition(filter, table, subject)));
    }

    private Term condition(Expression filter, TableInput table, Principal subject) {
        Term condition = Analyzer.expressions(List.of(filter), table, filterContext.apply(subject))
                .get(0);
        if (!ParameterType.CONDITION.accepts().test(condition.type().bare())) {
            throw new PenstockException(
                    ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                    "The condition of a row policy on " + name + " must be a number, not " + condition.type());
        }
        return condition;
    }
}
