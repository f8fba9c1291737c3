package dev.penstock.internal.table.dictionary;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.ShardTable;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.syntax.Definition.Lifetime;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.DictionaryProvider;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.TimeZones;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each dictionary in memory from its first use, and likewise the index of a Join table. A dictionary over tables
 * is loaded again at the first use after its lifetime. One over a file or a URL is loaded again by {@link #refresh}, so
 * that no query waits for that. If a load fails, the last good copy stays in use.
 */
public final class Dictionaries implements DictionaryProvider {
    private static final Logger LOG = LoggerFactory.getLogger(Dictionaries.class);
    private static final long CANCEL_CHECK_MILLIS = 100;
    private static final int MOST_PAUSE_DOUBLINGS = 6;

    /**
     * @param checked when it was loaded, or when its INVALIDATE_QUERY last found the source unchanged
     * @param invalidation what that query gave before the load
     */
    private record Copy(
            Dictionary dictionary,
            Instant checked,
            DictionarySourceVersion version,
            Optional<List<@Nullable Object>> invalidation) {}

    /** @param count how many loads have failed in a row */
    private record Failure(PenstockException error, Instant time, int count) {
        Instant nextTry() {
            return time.plusSeconds(1L << Math.min(count - 1, MOST_PAUSE_DOUBLINGS));
        }
    }

    /**
     * What system.dictionaries shows of a dictionary's loads.
     *
     * @param started when the last load began
     * @param error why the last load failed, or nothing
     */
    public record Status(
            Optional<Dictionary> dictionary,
            boolean isLoading,
            Instant started,
            Duration duration,
            Instant succeeded,
            int errorCount,
            String error) {}

    /** What is known of one dictionary. The thread that has its turn loads it. */
    private static final class Entry {
        private final Semaphore turn = new Semaphore(1);
        private final FailureLog log;
        private volatile @Nullable Copy copy;
        private volatile @Nullable Failure failure;
        private volatile Instant started = Instant.EPOCH;
        private volatile Duration duration = Duration.ZERO;

        Entry(FailureLog log) {
            this.log = log;
        }
    }

    private final Map<UUID, Entry> entries = new ConcurrentHashMap<>();
    private final ExternalDictionarySources externalSources;

    public Dictionaries(Path userFiles) {
        externalSources = new ExternalDictionarySources(userFiles);
    }

    @Override
    public TableInput rows(TableName name, QueryContext context) {
        return DictionaryLoader.input(get(name, context));
    }

    @Override
    public void check(Table dictionary, QueryContext context) {
        DictionarySource.of(dictionary).orElseThrow().check(externalSources, context);
    }

    @Override
    public Dictionary get(TableName name, QueryContext context) {
        Table table = context.catalog().find(name).orElseThrow(() -> missing(name));
        Optional<DictionarySource> source = DictionarySource.of(table);
        if (source.isEmpty()) {
            return joinIndex(table, context);
        }
        if (source.get().isExternal() && context.isOfOtherNode()) {
            return get(name, onThisNode(table, context));
        }
        try {
            return current(table, source.get(), context);
        } catch (PenstockException e) {
            if (e.kind() != FailureKind.OUTAGE
                    || context.job() == QueryJob.BACKGROUND
                    || context.job().isCancelled()) {
                throw e;
            }
            return Dictionary.unavailable(source.get().layout().structure(), e);
        }
    }

    /** Each node reads files and URLs only for its own dictionaries, so its own stands in for another shard's. */
    private static QueryContext onThisNode(Table theirs, QueryContext context) {
        QueryContext own = context.asOtherNode(
                context.snapshot().as(context.transactions().latest().hostId()));
        Function<Table, String> text =
                table -> DefinitionPrinter.print(table.name(), table.definition(), PrintStyle.ONE_LINE);
        if (!own.catalog().find(theirs.name()).map(text).equals(Optional.of(text.apply(theirs)))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Dictionary %s of %s is needed here, and this node has none with the same definition. Create it ON CLUSTER"
                            .formatted(theirs.name(), context.snapshot().host().name()));
        }
        return own;
    }

    private Dictionary current(Table table, DictionarySource source, QueryContext context) {
        Entry entry = entry(table, context);
        Copy known = entry.copy;
        boolean keepsCopy = !source.layout().isDirect();
        if (known != null
                && (source.isExternal()
                        || !isDue(known, source, context)
                        || (keepsCopy && isPausing(entry, context)))) {
            return known.dictionary();
        }
        if (source.isExternal() && context.caller().user().readOnly()) {
            throw new PenstockException(
                    ErrorCode.READONLY,
                    ("Dictionary %s is not loaded, and a read-only user cannot make the server read its source."
                                    + " Have another user run SYSTEM RELOAD DICTIONARY, or create it with SETTINGS(dictionary_lazy_load = 0)")
                            .formatted(table.name()));
        }
        try {
            return load(table, known, false, () -> source.plan(externalSources, context), context);
        } catch (PenstockException e) {
            if (known == null || !keepsCopy || !isFaultOfSource(e, context)) {
                throw e;
            }
            return known.dictionary();
        }
    }

    /** Unlike a dictionary, it always has exactly the rows of the context's snapshot. */
    private Dictionary joinIndex(Table table, QueryContext caller) {
        DictionaryStructure structure = caller.storages()
                .find(table)
                .flatMap(storage -> storage.joinStructure(table))
                .orElseThrow(() -> missing(table.name()));
        Copy known = entry(table, caller).copy;
        if (known != null && known.version().isCurrentIn(caller)) {
            return known.dictionary();
        }
        Supplier<DictionarySource.Load> planner = () -> {
            QueryContext context =
                    caller.withDefaultSettings().within(table.name()).as(AccessContext.SERVER);
            DictionaryLoader rows = new DictionaryLoader(structure);
            Plan plan = rows.plan(context.open(table.name(), false));
            List<@Nullable Object> defaults = structure.fields().stream()
                    .<@Nullable Object>map(field -> DefaultValues.of(field.type()))
                    .toList();
            return new DictionarySource.Load(
                    () -> new Dictionary(structure, defaults, rows.read(plan, context)),
                    DictionarySourceVersion.ofParts(table, context),
                    Optional::empty);
        };
        return load(table, known, false, planner, caller);
    }

    private static boolean isDue(Copy copy, DictionarySource source, QueryContext context) {
        Lifetime lifetime = source.definition().lifetime();
        return !copy.version().isCurrentIn(context)
                || (lifetime != null
                        && lifetime.maximumSeconds() > 0
                        && !context.now().isBefore(copy.checked().plusSeconds(lifetime.maximumSeconds())));
    }

    private static boolean isPausing(Entry entry, QueryContext context) {
        Failure failure = entry.failure;
        return failure != null && context.now().isBefore(failure.nextTry());
    }

    /**
     * Of those who need a dictionary at once, one loads it and the others take its result, or its failure. If that load
     * is cancelled, the next tries. The load is planned before its turn, so a turn never waits for another dictionary's.
     *
     * @param expired the copy that the caller has found too old
     * @param isForced whether to load it whatever other threads and its INVALIDATE_QUERY have found
     */
    private Dictionary load(
            Table table,
            @Nullable Copy expired,
            boolean isForced,
            Supplier<DictionarySource.Load> planner,
            QueryContext context) {
        Entry entry = entry(table, context);
        DictionarySource.Load load = recordingFailure(table, entry, planner, context);
        awaitTurn(entry, context);
        try {
            Copy latest = entry.copy;
            Failure failure = entry.failure;
            if (!isForced
                    && latest != null
                    && (expired == null || !latest.checked().equals(expired.checked()))
                    && latest.version().isCurrentIn(context)) {
                return latest.dictionary();
            }
            if (!isForced && failure != null && failure.time().isAfter(context.now())) {
                throw failure.error();
            }
            entry.started = context.clock().instant();
            Copy fresh = recordingFailure(
                    table,
                    entry,
                    () -> context.job().withoutQueueing(() -> run(load, isForced ? null : latest, context)),
                    context);
            entry.copy = fresh;
            entry.failure = null;
            entry.duration = Duration.between(entry.started, context.clock().instant());
            entry.log.ended("It is loaded");
            return fresh.dictionary();
        } finally {
            entry.turn.release();
        }
    }

    private static Copy run(DictionarySource.Load load, @Nullable Copy old, QueryContext context) {
        Optional<List<@Nullable Object>> invalidation = load.invalidation().get();
        boolean isUnchanged = invalidation.isPresent()
                && old != null
                && invalidation.equals(old.invalidation())
                && old.version().isCurrentIn(context);
        return new Copy(
                old != null && isUnchanged ? old.dictionary() : load.rows().get(),
                context.now(),
                load.version(),
                invalidation);
    }

    /** Whatever is wrong with a source is an outage, and must not be blamed on the rows that are being looked up. */
    private static <T> T recordingFailure(Table table, Entry entry, Supplier<T> step, QueryContext context) {
        try {
            return step.get();
        } catch (PenstockException e) {
            if (!isFaultOfSource(e, context)) {
                throw e;
            }
            PenstockException outage = new PenstockException(
                    FailureKind.OUTAGE, e.errorCode(), subject(table) + " cannot be loaded: " + e.getMessage(), e);
            Failure earlier = entry.failure;
            entry.failure = new Failure(outage, context.clock().instant(), earlier == null ? 1 : earlier.count() + 1);
            entry.log.failed(e.getMessage(), e);
            throw outage;
        }
    }

    private static boolean isFaultOfSource(PenstockException error, QueryContext context) {
        return !context.job().isCancelled()
                && error.kind() != FailureKind.TRANSIENT
                && error.kind() != FailureKind.INTERRUPTED;
    }

    private static void awaitTurn(Entry entry, QueryContext context) {
        try {
            while (!entry.turn.tryAcquire(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                context.executor().requireNotCancelled();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(
                    QUERY_WAS_CANCELLED, "The statement was interrupted while it waited for a dictionary", e);
        }
    }

    @Override
    public void reload(TableName name, QueryContext context) {
        Table table = context.catalog().find(name).orElseThrow(() -> missing(name));
        DictionarySource source = DictionarySource.of(table).orElseThrow(() -> missing(name));
        // The copies of other shards' dictionaries are loaded again at their next use.
        ShardTable.allNamed(name, context.snapshot()).stream()
                .map(shard -> shard.table().id())
                .filter(id -> !id.equals(table.id()))
                .forEach(entries::remove);
        TimeZones.withinServers(() -> load(table, null, true, () -> source.plan(externalSources, context), context));
    }

    @Override
    public void reloadAll(QueryContext context) {
        entries.keySet().removeIf(id -> context.snapshot().table(id).isEmpty());
        List<PenstockException> errors = new ArrayList<>();
        for (Table table : context.catalog().tables()) {
            Entry entry = entries.get(table.id());
            if (table.is(ObjectKind.DICTIONARY) && entry != null && (entry.copy != null || entry.failure != null)) {
                try {
                    reload(table.name(), context);
                } catch (PenstockException e) {
                    context.job().requireNotCancelled();
                    errors.add(e);
                }
            }
        }
        if (!errors.isEmpty()) {
            throw errors.get(0);
        }
    }

    /** Loads, one after the other, the dictionaries that are not lazy, and those over a file or a URL whose lifetime is over. */
    public void refresh(QueryEnvironment environment) {
        for (Table table : environment.transactions().latest().catalog().tables()) {
            DictionarySource.of(table)
                    .filter(source -> source.isExternal() || source.isEager())
                    .ifPresent(source -> refresh(table, source, environment));
        }
    }

    private void refresh(Table table, DictionarySource source, QueryEnvironment environment) {
        QueryContext latest = environment.context(environment.transactions().latest());
        Entry entry = entry(table, latest);
        Copy known = entry.copy;
        if (isPausing(entry, latest)
                || !(known == null ? source.isEager() : source.isExternal() && isDue(known, source, latest))) {
            return;
        }
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            QueryContext context = environment.context(pin.snapshot());
            load(table, known, false, () -> source.plan(externalSources, context), context);
        } catch (PenstockException e) {
            // An outage is logged already, and is shown in system.dictionaries.
            if (e.kind() != FailureKind.OUTAGE) {
                throw e;
            }
        }
    }

    public Status status(Table table) {
        Entry entry = entries.get(table.id());
        if (entry == null) {
            return new Status(Optional.empty(), false, Instant.EPOCH, Duration.ZERO, Instant.EPOCH, 0, "");
        }
        Copy copy = entry.copy;
        Failure failure = entry.failure;
        return new Status(
                Optional.ofNullable(copy).map(Copy::dictionary),
                entry.turn.availablePermits() == 0,
                entry.started,
                entry.duration,
                copy == null ? Instant.EPOCH : copy.checked(),
                failure == null ? 0 : failure.count(),
                failure == null ? "" : failure.error().getMessage());
    }

    /** Frees those that were dropped or detached, on this node or on the shard whose views have used them here. */
    public void retain(Snapshot snapshot) {
        entries.keySet()
                .removeIf(id -> snapshot.hosts(id).stream()
                        .map(host -> snapshot.as(host.id()))
                        .noneMatch(node -> node.table(id)
                                .flatMap(table -> node.catalog().find(table.name()))
                                .isPresent()));
    }

    private Entry entry(Table table, QueryContext context) {
        return entries.computeIfAbsent(
                table.id(), id -> new Entry(new FailureLog(LOG, subject(table), context.clock())));
    }

    private static String subject(Table table) {
        return (table.is(ObjectKind.DICTIONARY) ? "Dictionary " : "Join table ") + table.name();
    }

    private static PenstockException missing(TableName name) {
        return new PenstockException(BAD_ARGUMENTS, "There is no dictionary or Join table " + name);
    }
}
