package dev.penstock.internal.ingest.deadletter;

import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.isIn;
import static dev.penstock.internal.sql.syntax.Operator.GREATER_OR_EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.query.QueryContext;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads the chosen dead letters in order, in pieces of bounded size. A query's cursor would load thousands at once,
 * however large they are.
 */
final class DeadLetterReader {
    private static final int MAXIMUM_LETTERS = 4096;

    private static final Expression SIZE = Parser.expression(
            Bytes.of(
                    "toInt64(length(raw_message) + length(kafka_key) + length(error)"
                            + " + arraySum(arrayMap(x -> length(x), arrayConcat(`kafka_headers.name`, `kafka_headers.value`))))"),
            Map.of());

    private final PartRows rows;
    private final QueryContext context;
    private final LongColumn taken = new LongColumn();
    private LongColumn piece = new LongColumn();
    private LongSummaryStatistics offsets = new LongSummaryStatistics();
    private long sizeBytes;

    DeadLetterReader(PartRows rows, QueryContext context) {
        this.rows = rows;
        this.context = context;
    }

    /** The condition is computed once, since it may be random. From then on, letters go by their sequence. */
    void forEach(Term chosen, Consumer<Block> work) {
        Plan sizes =
                inOrder(chosen, List.of(rows.sequence(), rows.variable("kafka_offset"), rows.resolve(SIZE, context)));
        try (ResultCursor cursor = context.executor().open(sizes)) {
            for (Optional<Block> some = cursor.next(MAXIMUM_LETTERS);
                    some.isPresent();
                    some = cursor.next(MAXIMUM_LETTERS)) {
                for (int row = 0; row < some.get().rowCount(); row++) {
                    piece.add(number(some.get(), 0, row));
                    taken.add(number(some.get(), 0, row));
                    offsets.accept(number(some.get(), 1, row));
                    sizeBytes += number(some.get(), 2, row);
                    if (piece.size() >= MAXIMUM_LETTERS || sizeBytes >= MemoryBudget.REPLAYED_DEAD_LETTERS.bytes()) {
                        work.accept(takePiece());
                    }
                }
            }
        }
        if (piece.size() > 0) {
            work.accept(takePiece());
        }
    }

    /** The letters that were not chosen. */
    PartRows rest() {
        return rows.without(isAmong(taken));
    }

    private Block takePiece() {
        // The offsets let the scan pass over most of the letters unread.
        Term offset = rows.variable("kafka_offset");
        Term near = Terms.all(List.of(
                compare(offset, GREATER_OR_EQUALS, new Constant(IntegerType.UINT64, offsets.getMin())),
                compare(offset, LESS_OR_EQUALS, new Constant(IntegerType.UINT64, offsets.getMax()))));
        Plan plan = inOrder(
                Terms.all(List.of(near, isAmong(piece))),
                rows.table().storedFields().stream()
                        .<Term>map(field -> rows.variable(field.name()))
                        .toList());
        piece = new LongColumn();
        offsets = new LongSummaryStatistics();
        sizeBytes = 0;
        return context.executor().collect(plan);
    }

    private Plan inOrder(Term condition, List<Term> columns) {
        List<SortKey> order = Stream.of("kafka_topic_name", "kafka_partition", "kafka_offset")
                .map(rows::variable)
                .map(SortKey::ascending)
                .toList();
        return Plan.of(new Sort(rows.only(condition).relation(), order), columns);
    }

    private Term isAmong(LongColumn sequences) {
        Variable sequence = Variable.fresh(IntegerType.INT64);
        Relation scan = new BlockScan(new Block(List.of(sequences), sequences.size()), List.of(sequence));
        return isIn(
                rows.sequence(),
                new Subplan(IntegerType.INT64, Plan.of(scan, List.of(sequence)).relation()));
    }

    private static long number(Block block, int column, int row) {
        return ((LongColumn) block.column(column)).getLong(row);
    }
}
