package dev.penstock.internal.table.query;

import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.User;
import java.util.List;

/** The rows of {@code system.query_log} that a read-only user may see. */
record OwnQueriesInput(TableInput all, User user) implements TableInput {
    static TableInput of(TableName name, User user, TableInput all) {
        return user.readOnly() && name.table().equals("query_log") ? new OwnQueriesInput(all, user) : all;
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return all.columns();
    }

    @Override
    public Variable variable(String column) {
        return all.variable(column);
    }

    @Override
    public Relation relation() {
        Term isOwn = BasicTerms.isNotDistinct(all.variable("user"), Term.Constant.of(user.name()));
        return new Relation.Filter(all.relation(), isOwn);
    }
}
