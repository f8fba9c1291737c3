package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.outbox.OutboxSender;
import dev.penstock.internal.ingest.outbox.ResolveOutboxCommand;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Three replicas pass a topic on to a table and to another topic, beside rebalances, merges, DDL and outages of Kafka. */
final class OutboxSimulation extends ReplicasSimulation {
    private static final String FEED =
            "SELECT concat(_topic, toString(_partition)) AS source, _offset AS place FROM queue";
    private static final int MOST_ROUNDS_TO_END = 20;
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 1, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE raw ON CLUSTER c (source String, place UInt64) ENGINE = ReplicatedMergeTree ORDER BY place",
            "CREATE TABLE sink ON CLUSTER c (source String, place UInt64) ENGINE = Kafka('broker', 'out', 'unused', 'TSV')",
            "CREATE MATERIALIZED VIEW onward ON CLUSTER c TO sink AS SELECT * FROM raw",
            "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO raw AS " + FEED);

    private final SimulatedTopic topic = new SimulatedTopic();
    private final Map<Replica, Map<UUID, OutboxSender>> senders = new HashMap<>();

    OutboxSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
        cluster.replicas().forEach(replica -> replica.writeThrough(topic.producers(replica)));
        define(DEFINITIONS);
        for (int round = 0; round < 5; round++) {
            tick();
            cluster.replicas().forEach(this::consume);
        }
    }

    void runAtRandom(int actions) {
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
            checkOrder();
        }
        finish();
    }

    /** Passes messages on again and again, each time with the fault one step later. Returns the steps that it has struck. */
    List<String> strikeEveryStep(Faults.Fault fault) {
        List<String> struck = new ArrayList<>();
        for (int step = 0; ; step++) {
            finish();
            Replica replica = sender();
            // A new process must start a producer, so those steps are struck too.
            forget(replica);
            int before = replica.faults().steps().size();
            long stored = replica.rowCount("raw");
            replica.faults().arm(fault, step);
            for (int round = 0; round < 3 && replica.isRunning() && replica.rowCount("raw") == stored; round++) {
                tick();
                consume(replica);
            }
            if (replica.isRunning()) {
                send(replica);
            }
            List<String> steps = replica.faults().steps();
            if (steps.size() - before <= step) {
                finish();
                return struck;
            }
            struck.add(steps.get(before + step));
            othersAct(replica, true);
        }
    }

    /** Fills the outbox while Kafka is down, and drops the Kafka table. */
    void dropWithUnsentMessages() {
        Replica replica = cluster.replicas().get(0);
        topic.setDown(true);
        cluster.replicas().forEach(this::send);
        assertThat(backlogs()).singleElement().satisfies(backlog -> {
            assertThat(backlog.messageCount()).isPositive();
            assertThat(backlog.failure().map(failure -> failure.text())).contains("Kafka did not answer");
        });

        submit(replica, "DROP TABLE onward ON CLUSTER c");
        submit(replica, "DROP TABLE sink ON CLUSTER c");
        finish();
        for (int round = 0; round < 2; round++) {
            cluster.replicas().forEach(this::send);
        }

        assertThat(backlogs()).isEmpty();
    }

    /** Loses the outcome of one commit in Kafka for good, and checks that the outbox then waits for its operator. */
    void forgetATransactionInDoubt(Faults.Fault fault) {
        finish();
        Replica replica = sender();
        long stored = replica.rowCount("raw");
        while (replica.rowCount("raw") == stored) {
            tick();
            consume(replica);
        }
        topic.strikeNextCommit(fault);
        send(replica);
        topic.forgetTransactions();
        List<String> before = List.copyOf(topic.values());
        for (int round = 0; round < 12; round++) {
            tick();
            cluster.replicas().forEach(this::send);
        }
        assertThat(topic.values()).isEqualTo(before);
        assertThatThrownBy(() -> backlogs().get(0).requireRoom())
                .hasMessageContainingAll("It is not known whether", "SYSTEM RESEND OUTBOX 'penstock-outbox-");
        finish();
        assertThatThrownBy(() -> resolve("SKIP", backlogs().get(0).outbox(), replica.node()))
                .hasMessageContaining("No messages");
    }

    /** Acts as an operator who has found out what the topic's readers got. */
    private void resolveDoubts(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            OutboxBacklog.allIn(node.latest()).map(OutboxBacklog::outbox).forEach(outbox -> {
                PreparedTransaction prepared = outbox.prepared();
                if (prepared != null && prepared.inDoubt()) {
                    resolve(topic.hasCommitted(prepared.id()) ? "SKIP" : "RESEND", outbox, node);
                }
            });
        });
    }

    private static void resolve(String verb, Outbox outbox, RunningNode node) {
        String statement = "SYSTEM %s OUTBOX '%s'".formatted(verb, Outbox.transactionalId(outbox.id()));
        ResolveOutboxCommand.run(
                (Statement.ResolveOutbox) Parser.statement(statement).statement(), node.transactions());
    }

    private void actAtRandom(Replica replica) {
        tick();
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(12));
            case 3 -> replica.faults().arm(Faults.Fault.OVERTAKEN, random.nextInt(4));
            case 4 ->
                act(replica, node -> node.merger().mergeNext(BuiltInTable.OUTBOX.in(node.latest()), Long.MAX_VALUE));
            case 5 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 6 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(6));
            case 7 ->
                submit(
                        replica,
                        "ALTER TABLE sink ON CLUSTER c MODIFY SETTING kafka_compression_level = " + random.nextInt(9));
            case 8 -> runTasks(replica);
            case 9 -> topic.setDown(random.nextInt(3) == 0);
            case 10 -> topic.deliverLateCommits();
            case 11 -> topic.forgetTransactions();
            case 12 -> resolveDoubts(replica);
            case 13, 14, 15, 16, 17, 18 -> send(replica);
            default -> consume(replica);
        }
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        for (Replica other : cluster.replicas()) {
            if (!other.equals(frozen)) {
                consume(other);
                send(other);
                send(other);
            }
        }
        endTurns();
    }

    @Override
    void forget(Replica restarted) {
        senders.remove(restarted);
    }

    private void send(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            OutboxBacklog.allIn(node.latest())
                    .forEach(backlog -> senders.computeIfAbsent(replica, own -> new HashMap<>())
                            .computeIfAbsent(
                                    backlog.outbox().id(),
                                    id -> new OutboxSender(
                                            id, node.environment(), topic.producers(replica), KafkaConfig.NONE))
                            .step());
        });
    }

    private List<OutboxBacklog> backlogs() {
        Replica replica = cluster.replicas().get(0);
        act(replica, node -> node.committer().syncWithStore());
        return OutboxBacklog.allIn(replica.node().latest()).toList();
    }

    private Replica sender() {
        UUID host = backlogs().get(0).outbox().sender();
        return cluster.replicas().stream()
                .filter(replica -> replica.node().latest().hostId().equals(host))
                .findAny()
                .orElseThrow();
    }

    private void finish() {
        endFaults();
        topic.setDown(false);
        topic.deliverLateCommits();
        cluster.replicas().forEach(this::runTasks);
        for (int round = 0; round < MOST_ROUNDS_TO_END && !isEmpty(); round++) {
            tick();
            cluster.replicas().forEach(this::send);
            resolveDoubts(cluster.replicas().get(0));
        }
        assertThat(isEmpty()).as("The outbox is emptied").isTrue();
        assertThat(topic.transactionalIds()).hasSize(1);
        checkOrder();
        assertThat(topic.values()).isNotEmpty().hasSize((int)
                cluster.replicas().get(0).rowCount("raw"));
    }

    private boolean isEmpty() {
        return backlogs().stream().allMatch(backlog -> backlog.batches().isEmpty());
    }

    /** At every moment the topic has the first messages of each source partition, once each and in their order. */
    private void checkOrder() {
        Map<String, Long> counts = new HashMap<>();
        for (String value : topic.values()) {
            String source = value.substring(0, value.indexOf('\t'));
            assertThat(value).isEqualTo(source + "\t" + (counts.merge(source, 1L, Long::sum) - 1));
        }
    }
}
