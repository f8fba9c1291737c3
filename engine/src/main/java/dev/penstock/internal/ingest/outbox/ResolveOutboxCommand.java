package dev.penstock.internal.ingest.outbox;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.spi.SqlQuoting;

/** SYSTEM RESEND OUTBOX and SYSTEM SKIP OUTBOX: the operator's word on a transaction whose outcome Kafka has forgotten. */
public final class ResolveOutboxCommand {
    private ResolveOutboxCommand() {}

    public static void run(Statement.ResolveOutbox statement, Transactions transactions) {
        transactions.settle();
        String name = SqlQuoting.string(statement.transactionalId());
        Outbox outbox = transactions.latest().below(StoreKey.OUTBOXES).values().stream()
                .filter(found -> Outbox.transactionalId(found.id()).equals(statement.transactionalId()))
                .findAny()
                .orElseThrow(() -> new PenstockException(
                        BAD_ARGUMENTS, "No outbox has the transactional id " + name + ". See system.kafka_outboxes"));
        PreparedTransaction prepared = outbox.prepared();
        if (prepared == null || !prepared.inDoubt()) {
            throw new PenstockException(BAD_ARGUMENTS, "No messages of the outbox " + name + " are in doubt");
        }
        new OutboxCommits(outbox.id(), transactions).conclude(prepared, statement.skips());
    }

    /** The error that an outbox stops with. */
    static String advice(OutboxBacklog backlog, PreparedTransaction prepared) {
        return """
                It is not known whether %d messages reached topic %s. Their sender failed while it committed them, and Kafka \
                has since lost both the offset of the group %s and the message at offset %d of partition %d. To send them \
                again, which may repeat them, run SYSTEM RESEND OUTBOX '%3$s'. To give them up, run SYSTEM SKIP OUTBOX '%3$s'\
                """.formatted(
                backlog.batchesOf(prepared).stream().mapToLong(Part::rowCount).sum(),
                backlog.outbox().topic(),
                Outbox.transactionalId(backlog.outbox().id()),
                prepared.sample().offset(),
                prepared.sample().partition());
    }
}
