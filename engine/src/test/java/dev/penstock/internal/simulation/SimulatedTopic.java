package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.OutboxProducer;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.client.TopicWriter;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.simulation.Faults.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A topic of one partition that is written in transactions, as its {@code read_committed} readers see it. */
final class SimulatedTopic {
    private final List<String> committed = new ArrayList<>();
    private final Map<String, Integer> epochs = new HashMap<>();
    private final Set<UUID> committedTransactions = new HashSet<>();
    private final Set<UUID> remembered = new HashSet<>();
    private final List<Runnable> lateCommits = new ArrayList<>();
    private boolean down;
    private Fault atNextCommit = Fault.NONE;

    List<String> values() {
        return committed;
    }

    Set<String> transactionalIds() {
        return epochs.keySet();
    }

    void setDown(boolean down) {
        this.down = down;
    }

    /** As when the group's offset has expired, and retention has taken the messages. */
    void forgetTransactions() {
        remembered.clear();
    }

    void strikeNextCommit(Fault fault) {
        atNextCommit = fault;
    }

    boolean hasCommitted(UUID transaction) {
        return committedTransactions.contains(transaction);
    }

    void deliverLateCommits() {
        lateCommits.forEach(Runnable::run);
        lateCommits.clear();
    }

    /** Each call to the broker is a step of the node's faults. */
    Producers producers(SimulatedNode node) {
        return new Producers() {
            @Override
            public TopicWriter writer(KafkaTable table) {
                return new CheckingWriter();
            }

            @Override
            public OutboxProducer forOutbox(KafkaTable table, String transactionalId) {
                return new Producer(node, transactionalId);
            }
        };
    }

    private static final class CheckingWriter implements TopicWriter {
        @Override
        public void requireWithinSizeLimit(Iterable<OutgoingMessage> messages, long largestBytes) {}

        @Override
        public void requireAcceptable(
                Iterable<OutgoingMessage> messages, long largestBytes, List<OutgoingMessage> extremes) {}

        @Override
        public void send(Iterable<OutgoingMessage> messages, Runnable checkpoint) {
            throw new AssertionError("A view has sent messages outside a transaction");
        }
    }

    private final class Producer implements OutboxProducer {
        private final SimulatedNode node;
        private final String id;
        private int epoch;
        private Runnable openTransaction = () -> {};

        Producer(SimulatedNode node, String id) {
            this.node = node;
            this.id = id;
        }

        @Override
        public void start() {
            call("fence other producers", () -> epoch = epochs.merge(id, 1, Integer::sum));
        }

        @Override
        public Outcome outcomeOf(PreparedTransaction transaction) {
            call("ask for the outcome", () -> {});
            if (!remembered.contains(transaction.id())) {
                return Outcome.UNKNOWN;
            }
            return hasCommitted(transaction.id()) ? Outcome.COMMITTED : Outcome.ABORTED;
        }

        @Override
        public PreparedTransaction.SentMessage send(UUID transaction, List<OutgoingMessage> messages) {
            call("send messages", () -> remembered.add(transaction));
            openTransaction = () -> {
                messages.forEach(
                        message -> committed.add(message.value().toString().strip()));
                committedTransactions.add(transaction);
            };
            return new PreparedTransaction.SentMessage(0, committed.size(), 0);
        }

        @Override
        public void commit() {
            if (atNextCommit != Fault.NONE) {
                node.faults().arm(atNextCommit, 0);
                atNextCommit = Fault.NONE;
            }
            call("commit in Kafka", () -> {
                if (!isFenced()) {
                    openTransaction.run();
                }
            });
            if (isFenced()) {
                throw new PenstockException(NETWORK_ERROR, "There is a newer producer");
            }
        }

        @Override
        public void abort() {
            call("abort in Kafka", () -> {});
        }

        private boolean isFenced() {
            return epoch != epochs.get(id);
        }

        private void call(String step, Runnable effect) {
            Fault struck = node.faults().step(step);
            Fault fault = down ? Fault.FAILURE : struck;
            if (fault == Fault.OVERTAKEN) {
                node.freezeAtCommit();
            }
            switch (fault) {
                case NONE, OVERTAKEN, LOST_REPLY -> effect.run();
                case LATE_ARRIVAL, ARRIVAL_AFTER_GIVING_UP -> lateCommits.add(effect);
                default -> {}
            }
            if (fault != Fault.NONE && fault != Fault.OVERTAKEN) {
                throw new PenstockException(NETWORK_ERROR, "Kafka did not answer");
            }
        }

        @Override
        public boolean serves(KafkaTable table) {
            return true;
        }

        @Override
        public void close() {}
    }
}
