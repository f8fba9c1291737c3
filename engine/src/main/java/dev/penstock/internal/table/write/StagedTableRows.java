package dev.penstock.internal.table.write;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.table.input.DistributedInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.PartId;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a batch holds for one table, and the way that they came.
 *
 * @param part the file that has them, unless they are a KeeperMap's
 * @param rows reads them under the table's definition in a later snapshot
 */
record StagedTableRows(Table table, Way way, @Nullable PartId part, BiFunction<Table, QueryContext, TableInput> rows) {
    /**
     * How rows have reached a table.
     *
     * @param views the names of those that they came through. A view has another id on each node, and a retry may come
     *     through any node
     * @param distributed the Distributed tables that they came through since the last view
     * @param passed the ids of the tables that they came through, for their lineage
     * @param origin the part that a late view has read them from. They are stored only if that part is
     * @param host the node whose catalog has the table, as in {@link ViewPipeline}
     */
    record Way(
            String views,
            List<Table> distributed,
            Set<UUID> passed,
            @Nullable PartId origin,
            @Nullable UUID host) {
        static final Way DIRECT = new Way("", List.of(), Set.of(), null, null);

        /**
         * The context for the table that the rows have reached. Beyond a view, the settings of a user who lacks ALL no longer
         * hold, since they could change what the view and its target compute with a definer's rights.
         */
        QueryContext contextAtEnd(QueryContext writer) {
            return views.isEmpty() || writer.access().holder().has(Grant.of(Privilege.ALL))
                    ? writer
                    : writer.withDefaultSettings();
        }

        Way from(Table source) {
            return new Way(views, distributed, Set.copyOf(Sets.union(passed, Set.of(source.id()))), origin, host);
        }

        /** A shard has only a share of the rows of the tables before it, so it cannot supply their late views. */
        Way through(ViewPipeline.Branch branch) {
            List<Table> before = branch.isDirect() && branch.shard() == null
                    ? Stream.concat(distributed.stream(), Stream.of(branch.view()))
                            .toList()
                    : List.of();
            return new Way(
                    branch.isDirect() ? views : views + "/" + branch.view().name(),
                    before,
                    passed,
                    origin,
                    branch.target().host());
        }

        Snapshot seenIn(Snapshot snapshot) {
            return host == null ? snapshot : snapshot.as(host);
        }
    }

    /**
     * A view that was created after the rows had passed its source.
     *
     * @param chain from that source to the table that takes the rows
     */
    record LateView(Table view, List<Table> chain, StagedTableRows arrival) {
        TableInput rows(QueryContext context) {
            return DistributedInput.of(chain, arrival.rows.apply(chain.get(chain.size() - 1), context));
        }

        Way way() {
            return new Way(arrival.way.views(), List.of(), arrival.way.passed(), arrival.part, arrival.way.host());
        }
    }

    /**
     * Only a view with an inner table counts, or one that POPULATE has filled. Another new view with TO may have replaced
     * one that has already given its target these rows.
     */
    Stream<LateView> lateViews(Snapshot seen, Snapshot latest) {
        if (latest.table(table.id())
                .filter(present -> present.schemas().canRead(table.schemas().version()))
                .isEmpty()) {
            return Stream.of();
        }
        List<Table> chain = Stream.concat(way.distributed().stream(), Stream.of(table))
                .flatMap(passed -> latest.table(passed.id()).stream())
                .toList();
        return IntStream.range(0, chain.size())
                .mapToObj(first -> chain.subList(first, chain.size()))
                .flatMap(rest -> latest.catalog().views(rest.get(0).name()).stream()
                        .filter(view -> (view.inner().isPresent()
                                        || latest.get(StoreKey.started(view.id()))
                                                .isPresent())
                                && seen.table(view.id())
                                        .filter(earlier -> !earlier.isPopulating())
                                        .isEmpty())
                        .map(view -> new LateView(view, rest, this)));
    }
}
