package dev.penstock.internal.table.write;

import static dev.penstock.spi.ErrorCode.INFINITE_LOOP;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.PlanCache;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.ShardTarget;
import dev.penstock.internal.table.query.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table, and all that its new rows flow on to.
 *
 * @param plans of the view that feeds the table, and of the table's keys and constraints
 * @param host the node whose catalog has the table, which below a Distributed table is another shard's. Null for the writer's own
 */
public record ViewPipeline(
        Table table,
        List<Branch> branches,
        PlanCache plans,
        @Nullable UUID host) {
    private static final int MAXIMUM_BRANCHES = 10_000;

    public ViewPipeline(Table table, List<Branch> branches) {
        this(table, branches, new PlanCache(), null);
    }

    /**
     * A Distributed table is its own view into each shard's table.
     *
     * @param shard present if the branch takes only that shard's share of the rows
     */
    public record Branch(
            Table view, ViewPipeline target, @Nullable Shard shard) {
        public Branch(Table view, ViewPipeline target) {
            this(view, target, null);
        }

        boolean isDirect() {
            return view.source().isEmpty();
        }
    }

    /** Fails if a view's target is missing, since its rows would have nowhere to go. */
    public static ViewPipeline of(Table table, QueryContext context) {
        return of(table, context, List.of(), new AtomicInteger());
    }

    /** For rows that are written to the table. */
    public static ViewPipeline into(Table table, QueryContext context) {
        return into(table, context, List.of(), new AtomicInteger());
    }

    /** Rows that are written to a Kafka table reach its views only by way of the topic. */
    private static ViewPipeline into(Table table, QueryContext context, List<TableName> upstream, AtomicInteger count) {
        return context.storages().has(table, Storage.Feature.STREAMING)
                ? on(context, table, List.of())
                : of(table, context, upstream, count);
    }

    private static ViewPipeline of(Table table, QueryContext context, List<TableName> upstream, AtomicInteger count) {
        if (upstream.contains(table.name())) {
            throw new PenstockException(
                    INFINITE_LOOP,
                    "The rows of " + table.name() + " would flow back into it through materialized views");
        }
        if (count.incrementAndGet() > MAXIMUM_BRANCHES || upstream.size() > Parser.MAXIMUM_DEPTH) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION,
                    "Rows may flow along at most %d paths, each of at most %d views"
                            .formatted(MAXIMUM_BRANCHES, Parser.MAXIMUM_DEPTH));
        }
        List<TableName> path =
                Stream.concat(upstream.stream(), Stream.of(table.name())).toList();
        List<Branch> branches = new ArrayList<>();
        for (ShardTarget shard : context.storages().shards(table, context.snapshot())) {
            ViewPipeline target = into(requireStored(shard.table()), context.asOtherNode(shard.node()), path, count);
            branches.add(new Branch(table, target, shard.shard()));
        }
        Stream<Table> direct = branches.isEmpty()
                ? context.storages().localTable(table, context.snapshot()).map(local -> table).stream()
                : Stream.empty();
        Stream.concat(direct, context.catalog().views(table.name()).stream())
                .forEach(view -> branches.add(new Branch(view, into(target(view, context), context, path, count))));
        return on(context, table, List.copyOf(branches));
    }

    private static ViewPipeline on(QueryContext context, Table table, List<Branch> branches) {
        return new ViewPipeline(
                table, branches, new PlanCache(), context.snapshot().hostId());
    }

    /** The table that a view writes to. */
    public static Table target(Table view, QueryContext context) {
        TableName name = view.target()
                .orElseGet(() -> context.storages()
                        .localTable(view, context.snapshot())
                        .orElseThrow()
                        .name());
        return requireStored(context.catalog()
                .find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_TABLE,
                        "Table " + name + ", the target of view " + view.name()
                                + ", does not exist. Create or attach it, or drop the view")));
    }

    private static Table requireStored(Table target) {
        if (!(target.definition() instanceof TableDefinition)) {
            throw PenstockException.unsupported(
                    "A view into " + target.name() + ", whose engine is " + target.engineName() + ",");
        }
        return target;
    }

    /** The snapshot as the table's node sees it. */
    public Snapshot seenIn(Snapshot snapshot) {
        return host == null ? snapshot : snapshot.as(host);
    }

    /** The context in which names mean what they do on the table's node. */
    public QueryContext seenIn(QueryContext context) {
        return host == null || host.equals(context.snapshot().hostId())
                ? context
                : context.asOtherNode(seenIn(context.snapshot()));
    }

    /** This one and all those below it. */
    public Stream<ViewPipeline> withAllBelow() {
        return Stream.concat(
                Stream.of(this),
                branches.stream().flatMap(branch -> branch.target().withAllBelow()));
    }

    /** The table and all targets below it. */
    public Stream<Table> tables() {
        return withAllBelow().map(ViewPipeline::table);
    }

    /** Whether a table in it divides its rows among shards. */
    public boolean isSharded() {
        return branches.stream()
                .anyMatch(branch -> branch.shard() != null || branch.target().isSharded());
    }

    public Stream<Table> views() {
        return branches.stream()
                .flatMap(branch ->
                        Stream.concat(Stream.of(branch.view()), branch.target().views()));
    }

    /** Only the branches by which rows reach one table, and nothing below that. Empty if there are none. */
    public Optional<ViewPipeline> leadingTo(UUID target) {
        if (table.id().equals(target)) {
            return Optional.of(new ViewPipeline(table, List.of()));
        }
        List<Branch> leading = branches.stream()
                .flatMap(
                        branch -> branch
                                .target()
                                .leadingTo(target)
                                .map(rest -> new Branch(branch.view(), rest, branch.shard()))
                                .stream())
                .toList();
        return leading.isEmpty() ? Optional.empty() : Optional.of(new ViewPipeline(table, leading));
    }

    /** A digest of the first table's columns and of the views' queries. It has no ids, so it is the same on each replica. */
    public String route() {
        Stream<String> queries = views().map(view -> view.definition() instanceof Definition.ViewDefinition definition
                ? QueryPrinter.print(definition.query(), PrintStyle.ONE_LINE)
                : view.name().toString());
        Stream<String> columns = table.storedFields().stream().map(field -> field.name() + " " + field.type());
        return ContentDigests.of(Stream.concat(columns, queries.sorted()).collect(Collectors.joining("\n")));
    }

    /**
     * The entries that say what the tables are, and where rows flow. Parts must not land in a table that has changed, and a
     * position must not move past rows that a view missed.
     */
    public Stream<StoreKey<?>> allKeys(Snapshot snapshot) {
        // What a view with a definer takes depends on that user's privileges and row policies.
        Stream<StoreKey<?>> access =
                views().filter(view -> view.security().isPresent()).limit(1).map(view -> StoreKey.ACCESS_REVISION);
        return Stream.concat(withAllBelow().flatMap(each -> each.ownKeys(each.seenIn(snapshot))), access);
    }

    private Stream<StoreKey<?>> ownKeys(Snapshot node) {
        Stream<Table> defined =
                Stream.concat(Stream.of(table), branches.stream().map(Branch::view));
        return Stream.concat(
                defined.flatMap(each -> keys(each, node.catalog())),
                Stream.of(StoreKey.readers(table.id(), node.hostId())));
    }

    private static Stream<StoreKey<?>> keys(Table table, Catalog catalog) {
        return Stream.of(
                StoreKey.of(table), StoreKey.of(catalog.database(table.name().requireDatabase())));
    }
}
