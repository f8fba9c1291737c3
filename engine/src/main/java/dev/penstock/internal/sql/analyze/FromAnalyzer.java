package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.ILLEGAL_FINAL;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.FromSource.FunctionSource;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Analyzes a FROM clause: its tables, subqueries, table functions and joins. */
record FromAnalyzer(OuterScope surroundings, Aliases aliases) {
    AnalyzedFrom open(@Nullable FromSource source) {
        if (source instanceof JoinSource join) {
            return new JoinAnalyzer(join, open(join.left()), open(rightSide(join)), surroundings).analyze(aliases);
        }
        if (source instanceof ArrayJoinSource join) {
            surroundings.budget().spendOnJoin();
            return new ArrayJoinAnalyzer(join, open(join.left()), surroundings, aliases).analyze();
        }
        List<List<String>> qualifiers = new ArrayList<>();
        if (source != null && source.alias() != null) {
            qualifiers.add(List.of(source.alias()));
        }
        TableInput input;
        if (source instanceof NamedSource named) {
            TableName name = surroundings.context().resolve(named.name());
            qualifiers.addAll(List.of(List.of(name.table()), List.of(name.requireDatabase(), name.table())));
            input = named.place().locating(() -> table(named, name));
        } else if (source instanceof QuerySource nested) {
            input = new PlanInput(
                    QueryAnalyzer.renamed(QueryAnalyzer.analyze(nested.query(), surroundings), nested.columns()));
        } else if (source instanceof FunctionSource function) {
            input = function.function().place().locating(() -> called(function));
        } else {
            input = new PlanInput(Plan.of(Plan.oneRow(), List.of("dummy"), List.of(Constant.defaultOf(UINT8))));
        }
        FromColumns columns = FromColumns.of(input, qualifiers, surroundings);
        return new AnalyzedFrom(columns, input::scan, input.rowCount(), new AnalyzedFrom.FirstTable(input, columns));
    }

    /** A bare name that is the alias of an earlier source means that source, even if a table has the name too. */
    private static FromSource rightSide(JoinSource join) {
        if (!(join.right() instanceof NamedSource named)
                || named.name().database() != null
                || named.isFinal()
                || named.sample() != null) {
            return join.right();
        }
        return aliased(join.left(), named.name().table())
                .map(source -> source.withAlias(named.alias()))
                .orElse(named);
    }

    private static Optional<FromSource> aliased(FromSource source, String alias) {
        if (source instanceof JoinSource join) {
            return alias.equals(join.right().alias()) ? Optional.of(rightSide(join)) : aliased(join.left(), alias);
        }
        return source instanceof ArrayJoinSource join
                ? aliased(join.left(), alias)
                : Optional.of(source).filter(each -> alias.equals(each.alias()));
    }

    private TableInput called(FunctionSource source) {
        TableInput rows = new TableFunctions(source.function(), surroundings).open(source);
        return source.sample() == null ? rows : rows.sampled(source.sample());
    }

    private TableInput table(NamedSource source, TableName name) {
        Supplier<Plan> named =
                source.name().database() == null ? surroundings.queries().get(name.table()) : null;
        if (named == null) {
            TableInput table = TableFunctions.systemTable(name)
                    .orElseGet(() -> surroundings.context().open(name, source.isFinal()));
            return FilteredInput.of(
                    source.sample() == null ? table : table.sampled(source.sample()), source, surroundings.context());
        }
        if (source.isFinal()) {
            throw new PenstockException(
                    ILLEGAL_FINAL, "FINAL cannot apply to a query from WITH. Put it on the table inside");
        }
        TableInput query = new PlanInput(named.get());
        return source.sample() == null ? query : query.sampled(source.sample());
    }
}
