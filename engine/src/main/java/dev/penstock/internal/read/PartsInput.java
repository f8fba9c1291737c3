package dev.penstock.internal.read;

import static dev.penstock.internal.type.IntegerType.INT64;

import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.PartScan;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.type.Field;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows of some parts of a table, as they are stored. */
public final class PartsInput implements SequencedInput {
    private final Table table;
    private final List<Part> parts;
    private final PartFiles files;
    private final List<Field> fields;
    private final List<String> names;
    private final Map<Integer, Variable> variables = new TreeMap<>();
    private @Nullable Variable sequence;

    /** The parts are oldest first. */
    public PartsInput(Table table, List<Part> parts, PartFiles files) {
        this.table = table;
        this.parts = parts;
        this.files = files;
        this.fields = table.storedFields();
        this.names = fields.stream().map(Field::name).toList();
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.columns();
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(
                names.indexOf(column), index -> Variable.fresh(fields.get(index).type()));
    }

    @Override
    public Variable sequence() {
        sequence = sequence == null ? Variable.fresh(INT64) : sequence;
        return sequence;
    }

    @Override
    public Relation relation() {
        return new PartScan(
                parts.stream().map(part -> files.path(table.id(), part.id())).toList(),
                fields,
                new TreeMap<>(variables),
                sequence);
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.of(parts.stream().mapToLong(Part::rowCount).sum());
    }
}
