package dev.penstock.internal.table.write;

import static dev.penstock.internal.base.type.IntegerType.INT64;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.sort.SortKeys;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Applies a rule that only picks rows. DuckDB sees just the rows that share a key, and a number in place of that key. */
record CollapsedRowPicker(Table table, CollapseRule rule, QueryContext context) {
    /** The rows of a sorted order that remain. */
    int[] survivors(Block block, SortKeys keys, int[] order) {
        BitSet rivals = new BitSet();
        LongColumn groups = new LongColumn();
        int first = 0;
        while (first < order.length) {
            int end = first + 1;
            while (end < order.length && keys.areEqual(order[first], order[end])) {
                end++;
            }
            for (int place = first; place < end && end - first > 1; place++) {
                rivals.set(place);
                groups.add(first);
            }
            first = end;
        }
        if (rivals.isEmpty()) {
            return order;
        }
        int[] places = rivals.stream().toArray();
        LongColumn winners =
                winners(block, Arrays.stream(places).map(place -> order[place]).toArray(), groups);
        for (int i = 0; i < winners.size(); i++) {
            rivals.clear(places[(int) winners.getLong(i)]);
        }
        return IntStream.range(0, order.length)
                .filter(place -> !rivals.get(place))
                .map(place -> order[place])
                .toArray();
    }

    /** As indexes of the given rows. */
    private LongColumn winners(Block block, int[] rows, LongColumn groups) {
        Variable sequence = Variable.fresh(INT64);
        Variable group = Variable.fresh(INT64);
        List<Variable> variables = new ArrayList<>(List.of(sequence, group));
        List<Column> columns = new ArrayList<>(
                List.of(new LongColumn(LongStream.range(0, rows.length).toArray()), groups));
        Map<String, Variable> required = new LinkedHashMap<>();
        List<Field> fields = table.storedFields();
        for (int i = 0; i < fields.size(); i++) {
            if (rule.requiredColumns().contains(fields.get(i).name())) {
                Variable variable = Variable.fresh(fields.get(i).type());
                required.put(fields.get(i).name(), variable);
                variables.add(variable);
                columns.add(block.column(i).take(rows));
            }
        }
        Relation kept = rule.collapseForPart(
                new CollapseRule.Rows(
                        new Relation.BlockScan(new Block(columns, rows.length), variables),
                        required,
                        List.of(group),
                        sequence),
                context);
        return (LongColumn)
                context.executor().collect(Plan.of(kept, List.of(sequence))).column(0);
    }
}
