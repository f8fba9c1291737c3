package dev.penstock.internal.simulation;

import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.replica.Peers;
import dev.penstock.internal.store.Presence;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.table.KafkaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** A lone node with no background work and no faults, for tests that drive one of its classes by hand. */
public final class FaultlessNode implements AutoCloseable {
    private final Executor executor;
    private final SimulatedNode machine;
    private final Broker broker = new SimulatedKafka(new Faults());

    public FaultlessNode(Path directory) throws IOException {
        executor = new Executor(directory, directory.resolve("spill"), 1L << 30);
        machine = new SimulatedNode(
                Files.createDirectory(directory.resolve("lone")),
                new Faults(),
                Defect.NONE,
                new MemoryStore(Defect.NONE),
                executor,
                InstantSource.system());
        machine.start(Host.Profile.lone(Map.of(), 0), Presence.ALONE, Peers.NONE);
    }

    public QueryEnvironment environment() {
        return machine.node().environment();
    }

    /** It has the topic a with two partitions, and the topic b with one. All are empty. */
    public Broker broker() {
        return broker;
    }

    public KafkaTable kafkaTable(String name) {
        return machine.node().kafka(machine.table(name));
    }

    public void define(String statement) {
        Definitions.execute(
                (Defining) Parser.statement(statement).statement(),
                machine.node().context(machine.node().latest()));
    }

    /** The first column of a query's result. */
    public List<Object> column(String select) {
        return machine.rows(select).stream().map(row -> row.get(0)).toList();
    }

    @Override
    public void close() {
        machine.close();
        executor.close();
    }
}
