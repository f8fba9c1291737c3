package dev.penstock.internal.table.file;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The rows of files whose structure has a DEFAULT, which a row takes for a column that it leaves out. */
final class FileInputWithDefaults implements TableInput {

    private final FileInput files;
    private final Plan completed;

    FileInputWithDefaults(FileInput files, Table structure, QueryContext context) {
        this.files = files;
        Map<String, Term> given = files.columns().stream()
                .map(ColumnDeclaration::name)
                .collect(Collectors.toMap(name -> name, files::variable));
        List<Variable> virtual = files.virtualColumns().stream()
                .map(Field::name)
                .filter(name -> !given.containsKey(name))
                .map(files::variable)
                .toList();
        completed = new StoredColumnsPlanner(structure, given, files.omissions(), context)
                .plan(files.scan(), given.keySet(), virtual);
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return files.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return files.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        return completed.outputs().stream()
                .filter(output -> output.name().equals(column))
                .map(Plan.Output::variable)
                .findFirst()
                .orElseGet(() -> files.variable(column));
    }

    @Override
    public Relation relation() {
        return completed.relation();
    }
}
