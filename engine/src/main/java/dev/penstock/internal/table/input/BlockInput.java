package dev.penstock.internal.table.input;

import static dev.penstock.internal.base.type.IntegerType.INT64;

import com.google.common.collect.HashBiMap;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows in memory. Only the columns that a plan uses are asked for, and handed to DuckDB. */
public final class BlockInput implements SequencedInput {
    private final List<ColumnDeclaration> columns;
    private final List<Field> virtualColumns;
    private final int rowCount;
    private final Function<String, Column> values;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private @Nullable Variable sequence;

    public BlockInput(
            List<ColumnDeclaration> columns,
            List<Field> virtualColumns,
            int rowCount,
            Function<String, Column> values) {
        this.columns = columns;
        this.virtualColumns = virtualColumns;
        this.rowCount = rowCount;
        this.values = values;
    }

    public static BlockInput of(List<Field> fields, Block block) {
        return new BlockInput(
                fields.stream().map(ColumnDeclaration::of).toList(),
                List.of(),
                block.rowCount(),
                byName(fields, block));
    }

    /** The block has the table's stored columns. */
    public static BlockInput of(Table table, Block block) {
        return new BlockInput(
                table.readableColumns(), List.of(), block.rowCount(), byName(table.storedFields(), block));
    }

    private static Function<String, Column> byName(List<Field> fields, Block block) {
        List<String> names = fields.stream().map(Field::name).toList();
        return name -> block.column(names.indexOf(name));
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return columns;
    }

    @Override
    public List<Field> virtualColumns() {
        return virtualColumns;
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }

    @Override
    public Variable sequence() {
        sequence = sequence == null ? Variable.fresh(INT64) : sequence;
        return sequence;
    }

    /** The columns that some variables stand for. Empty unless there are any, and all are this input's. */
    public Optional<List<String>> namesOf(List<Variable> used) {
        Map<Variable, String> names = HashBiMap.create(variables).inverse();
        return Optional.of(used)
                .filter(unused -> !used.isEmpty() && names.keySet().containsAll(used))
                .map(unused -> used.stream().map(names::get).toList());
    }

    public Block block(List<String> names) {
        return new Block(names.stream().map(values).toList(), rowCount);
    }

    @Override
    public Relation relation() {
        List<Column> used =
                new ArrayList<>(variables.keySet().stream().map(values).toList());
        List<Variable> names = new ArrayList<>(variables.values());
        if (sequence != null) {
            used.add(LongColumn.of(rowCount, row -> row));
            names.add(sequence);
        }
        return new BlockScan(new Block(used, rowCount), names);
    }
}
