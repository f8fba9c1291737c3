package dev.penstock.internal.ingest.outbox;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.concurrent.PeriodicWorker;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Gives each outbox a thread, so that a broker that is down holds up no other. Thread-safe. */
public final class OutboxSenders implements AutoCloseable {
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private record Running(OutboxSender sender, PeriodicWorker worker) {
        void close() {
            worker.close();
            sender.close();
        }
    }

    private final QueryEnvironment environment;
    private final Producers producers;
    private final KafkaConfig config;
    private final Map<UUID, Running> running = new HashMap<>();
    private boolean closed;

    public OutboxSenders(QueryEnvironment environment, Producers producers, KafkaConfig config) {
        this.environment = environment;
        this.producers = producers;
        this.config = config;
    }

    /** Starts and ends threads as outboxes come and go, and wakes those that have messages. Call it after each commit. */
    public synchronized void follow() {
        if (closed) {
            return;
        }
        Set<UUID> gone = new HashSet<>(running.keySet());
        OutboxBacklog.allIn(environment.transactions().latest()).forEach(backlog -> {
            gone.remove(backlog.outbox().id());
            Running thread = running.computeIfAbsent(backlog.outbox().id(), this::start);
            if (!backlog.batches().isEmpty()) {
                thread.worker().wake();
            }
        });
        gone.forEach(id -> requireNonNull(running.remove(id)).close());
    }

    private Running start(UUID id) {
        OutboxSender sender = new OutboxSender(id, environment, producers, config);
        return new Running(sender, new PeriodicWorker("penstock-outbox", LONGEST_PAUSE, sender::step));
    }

    @Override
    public synchronized void close() {
        closed = true;
        running.values().forEach(Running::close);
        running.clear();
    }
}
