package dev.penstock.internal.command.systemlog;

import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The rows of a system log, from the files that it has when the query is planned. */
final class SystemLogInput implements TableInput {
    private final TableName name;
    private final List<Field> fields;
    private final List<Relation.ScannedFile> files;
    private final Map<String, Variable> variables = new LinkedHashMap<>();

    SystemLogInput(TableName name, List<Field> fields, SystemLogFiles log) {
        this.name = name;
        this.fields = fields;
        this.files = log.live().stream()
                .map(file -> new Relation.ScannedFile(
                        log.path(file), file.rowCount(), Optional.empty(), PartLayout.NATIVE, Shredding.NONE))
                .toList();
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return fields.stream().map(ColumnDeclaration::of).toList();
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, unused -> Variable.fresh(typeOf(column)));
    }

    @Override
    public Relation relation() {
        List<String> names = fields.stream().map(Field::name).toList();
        Map<Integer, Variable> byIndex = new TreeMap<>();
        variables.forEach((column, variable) -> byIndex.put(names.indexOf(column), variable));
        List<String> fileNames =
                files.stream().map(file -> file.path().getFileName().toString()).toList();
        return new Relation.TableRead(
                new Relation.PartScan(files, fields, byIndex, null),
                new ReadReport(
                        name.toString(),
                        fileNames,
                        files.size(),
                        List.of(),
                        rowCount().orElseThrow(),
                        Map.of()));
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.of(
                files.stream().mapToLong(Relation.ScannedFile::rowCount).sum());
    }
}
