package dev.penstock.internal.simulation;

import dev.penstock.internal.command.access.AccessCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** A lone node with no background work and no faults, for tests that drive one of its classes by hand. */
public final class FaultlessNode implements AutoCloseable {
    private final PlanExecutor executor;
    private final SimulatedNode machine;
    private final KafkaCluster broker = new SimulatedKafka(new Faults());

    public FaultlessNode(Path directory) throws IOException {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
        machine = new SimulatedNode(
                Files.createDirectory(directory.resolve("lone")),
                new Faults(),
                Defect.NONE,
                new MemoryStore(Defect.NONE),
                executor,
                InstantSource.system());
        machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
    }

    public QueryEnvironment environment() {
        return machine.node().environment();
    }

    /** It has the topic a with two partitions, and the topic b with one. All are empty. */
    public KafkaCluster broker() {
        return broker;
    }

    public KafkaTable kafkaTable(String name) {
        return machine.node().kafka(machine.table(name));
    }

    public void define(String statement) {
        machine.define(statement);
    }

    public void changeAccess(String statement) {
        AccessCommands.run(
                ((Statement.ChangeAccess) Parser.statement(statement).statement()).change(),
                machine.node().copies(),
                machine.node().context(machine.node().latest()));
    }

    /** The first column of a query's result, as a user of CREATE USER gets it. */
    public List<Object> columnAs(String user, String select) {
        QueryContext server = machine.node().context(machine.node().latest());
        QueryContext context = server.as(AccessContext.of(server.accessCatalog().definer(user)));
        return machine.rows(select, context).stream().map(row -> row.get(0)).toList();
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
