package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.commit.Claims;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.consume.MessageIndex.Fate;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.define.TableBuilder;
import dev.penstock.internal.duckdb.Cursor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.merge.PartRows;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.write.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SYSTEM REPLAY DEAD LETTERS: runs a table's letters through today's definitions. In one commit, those that pass land,
 * and the parts of the queue that held any are replaced by what is left of them.
 */
public final class Replay {
    private static final long LETTERS_AT_ONCE = 4096;

    private final KafkaTable table;
    private final BlockBudget budget;
    private final QueryContext statement;
    private final Node node;

    public Replay(KafkaTable table, BlockBudget budget, QueryContext statement) {
        this.table = table;
        this.budget = budget;
        this.statement = statement;
        this.node = statement.node();
    }

    public void run(@Nullable Expression where) {
        if (statement.catalog().views(table.table().name()).isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "No materialized view reads " + table.table().name() + ", so its letters would go nowhere");
        }
        DeadLetters letters = new DeadLetters(statement.snapshot());
        try (Claims.Hold hold = node.claims().hold(Set.of(letters.table().id()))) {
            hold.awaitMerges();
            try (Snapshots.Pin pin = node.pin()) {
                QueryContext context = node.context(pin.snapshot());
                if (pin.snapshot().version(Key.of(table.table()))
                        != statement.snapshot().version(Key.of(table.table()))) {
                    throw Definitions.changedMeanwhile();
                }
                replay(letters, where, Route.of(table.table().id(), context), context);
            }
        }
    }

    private void replay(DeadLetters letters, @Nullable Expression where, Route route, QueryContext context) {
        Table queue = letters.table();
        // A mistake in the condition is refused even where there is no letter.
        chosen(PartRows.of(queue, List.of(), context), where);
        List<Part> parts = context.snapshot().parts(queue).stream()
                .filter(part -> {
                    PartRows rows = PartRows.of(queue, List.of(part), context);
                    return context.hasRows(rows.only(chosen(rows, where)).relation());
                })
                .toList();
        PartRows rows = PartRows.of(queue, parts, context);
        List<SortKey> order = Stream.of("kafka_topic_name", "kafka_partition", "kafka_offset")
                .map(rows::variable)
                .map(SortKey::ascending)
                .toList();
        List<Term> columns = new ArrayList<>(queue.storedFields().stream()
                .map(field -> rows.variable(field.name()))
                .toList());
        columns.add(chosen(rows, where));
        try (Batch batch = new Batch(route.pipeline(), context);
                Cursor cursor = node.executor().open(Plan.of(new Sort(rows.relation(), order), columns))) {
            OpenBlock block = new OpenBlock(table, route, budget, context);
            for (Optional<Block> some = cursor.next(LETTERS_AT_ONCE);
                    some.isPresent();
                    some = cursor.next(LETTERS_AT_ONCE)) {
                batch.insertAside(queue, tryAgain(some.get(), letters, block, batch, context));
            }
            Definitions.requireCommitted(batch.commit(
                    route.versions().keySet().stream(),
                    Optional.empty(),
                    table.quorum(),
                    transaction -> parts.forEach(transaction::remove)));
        }
    }

    /** A letter some of whose rows have landed is never chosen, since those would land again. */
    private Term chosen(PartRows rows, @Nullable Expression where) {
        Table source = table.table();
        String own = "rows_kept = 0 AND (table_uuid = '%s' OR (database = %s AND table = %s))"
                .formatted(
                        source.id(),
                        Quoting.string(source.name().requireDatabase()),
                        Quoting.string(source.name().table()));
        Expression condition = Parser.expression(Bytes.of(own), Map.of());
        if (where != null) {
            TableBuilder.requireCondition(where, rows.resolve(where, statement).type());
            condition = Invocation.of("and", where.place(), condition, where);
        }
        return rows.resolve(condition, statement);
    }

    /** Returns the letters that stay, with today's errors. The last column says which are chosen. */
    private Block tryAgain(Block some, DeadLetters letters, OpenBlock block, Batch batch, QueryContext context) {
        Column chosen = some.column(some.columns().size() - 1);
        IntPredicate isChosen = row -> chosen.get(row) instanceof Long truth && truth != 0;
        Map<Integer, String> errors = new HashMap<>();
        List<Integer> rowOfMessage = new ArrayList<>();
        try {
            for (int row : IntStream.range(0, some.rowCount()).filter(isChosen).toArray()) {
                block.add(letters.partition(some, row), letters.message(some, row), true);
                if (block.messageCount() > rowOfMessage.size()) {
                    rowOfMessage.add(row);
                }
            }
            block.seal(decoded -> {
                MessageIndex index = decoded.index();
                // A letter lands whole or stays whole.
                IntStream.range(0, index.size())
                        .filter(message -> index.is(message, Fate.PARTLY_DEAD))
                        .forEach(message -> index.remark(
                                message,
                                Fate.DEAD,
                                index.remarkOn(message).orElseThrow().error()));
                decoded.sift(decoded.allMessages(), context);
                decoded.forward(decoded.allMessages(), batch);
                IntStream.range(0, index.size())
                        .filter(message -> index.is(message, Fate.DEAD))
                        .forEach(message -> errors.put(
                                rowOfMessage.get(message),
                                index.remarkOn(message).orElseThrow().error()));
                return errors;
            });
        } finally {
            block.release();
        }
        return letters.withErrors(some, errors)
                .take(IntStream.range(0, some.rowCount())
                        .filter(isChosen.negate().or(errors::containsKey))
                        .toArray());
    }
}
