package dev.penstock.internal.command.statement;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.access.AccessCommands;
import dev.penstock.internal.command.access.StatementRights;
import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.command.protocol.BlockEncoder;
import dev.penstock.internal.command.protocol.ExternalTables;
import dev.penstock.internal.command.replay.ReplayCommands;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.ReadStatement;
import dev.penstock.internal.sql.syntax.Statement.SetSettings;
import dev.penstock.internal.sql.syntax.Statement.Use;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.file.FileFunctions;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Hands an admitted statement to what runs its kind. */
public record StatementDispatcher(
        CommandRunner commands,
        BackupCommands backups,
        FileFunctions files,
        RunningQueries jobs,
        PartCopier copier,
        TemporaryTables temporaryTables) {
    void run(
            ParsedStatement parsed,
            byte[] head,
            Session session,
            StatementRequest request,
            Reply reply,
            QueryContext context)
            throws IOException {
        Statement statement = parsed.statement();
        Settings settings = context.settings();
        ReadPlanner planner = new ReadPlanner(context);
        if (request.database() != null) {
            context.requireDatabase(request.database());
        }
        // A name must mean one table when the rights are checked and when it is used. ON CLUSTER runs in no session.
        if (parsed.cluster() == null) {
            context.job().setTemporaryTables(TemporaryTables.namesIn(session, context.catalog()));
        }
        new StatementRights(context).require(parsed);
        UnsealedSecrets.refuse(parsed, head, context);
        Optional<BlockChannel> client = request.caller().client().blocks();
        if (client.isPresent()) {
            context.job().setExternalTables(ExternalTables.decode(client.get(), context));
        }
        // An unknown format is refused before any work is done.
        Supplier<ResultWriter> results = () -> new ResultWriter(
                client.map(BlockEncoder::format)
                        .orElseGet(() -> files.formats()
                                .output(
                                        Objects.requireNonNullElse(parsed.format(), request.defaultFormat()),
                                        context.job())),
                context,
                reply);
        if (statement instanceof Statement.KillQuery kill) {
            results.get().writeReport(new KillCommand(kill, jobs, context).run());
        } else if (statement instanceof ReadStatement reading) {
            try (TimeZones.Scope unused = TimeZones.enter(QuerySettings.timeZone(settings))) {
                Plan plan = planner.plan(reading);
                results.get().write(plan, planner.totals(reading));
            }
        } else if (statement instanceof Statement.Backup || statement instanceof Statement.Restore) {
            if (parsed.cluster() != null) {
                Macros.requireCluster(context.snapshot().host().profile(), parsed.cluster());
            }
            results.get().writeReport(backups.run(statement, context));
        } else if (statement instanceof Statement.ChangeAccess) {
            changeAccess(parsed, head, results.get(), context);
        } else if (statement instanceof Statement.SetRole set) {
            session.setRoles(
                    set.roles() == null ? null : context.access().holder().choose(set.roles()));
        } else if (parsed.cluster() != null) {
            runOnCluster(parsed.cluster(), head, results.get(), context);
        } else if (BadMessageCommands.covers(statement)) {
            results.get()
                    .writeReport(new BadMessageCommands(commands.merger(), commands.streams(), context).run(statement));
        } else if (statement instanceof Statement.Insert insert) {
            new InsertStatement(insert, files, head, request.text(), context).run(reply);
        } else if (statement instanceof Use use) {
            context.requireDatabase(use.database());
            session.use(use.database());
        } else if (statement instanceof SetSettings set) {
            session.set(set);
        } else {
            Statement expanded = context.withFunctionsExpanded(statement, head);
            if (expanded instanceof Statement.Create create
                    && TableName.TEMPORARY.equals(create.name().database())) {
                temporaryTables.create(create, session, context, commands::run);
            } else {
                commands.run(expanded, context);
            }
            if (settings.get(QuerySettings.ALTER_SYNC) > 1 || settings.get(QuerySettings.MUTATIONS_SYNC) > 1) {
                copier.awaitPeers(context.transactions().latest());
            }
        }
    }

    private void changeAccess(ParsedStatement parsed, byte[] text, ResultWriter results, QueryContext context)
            throws IOException {
        if (parsed.cluster() != null) {
            Macros.requireCluster(context.snapshot().host().profile(), parsed.cluster());
        }
        Statement.ChangeAccess expanded =
                (Statement.ChangeAccess) context.withFunctionsExpanded(parsed.statement(), text);
        AccessCommands.run(expanded.change(), copier, context);
        Optional<Plan> report =
                parsed.cluster() == null ? Optional.empty() : new DdlTaskSubmitter(context).reportSuccess();
        if (report.isPresent()) {
            results.writeReport(report.get());
        }
    }

    private void runOnCluster(String cluster, byte[] statement, ResultWriter results, QueryContext context)
            throws IOException {
        DdlTaskSubmitter submission = new DdlTaskSubmitter(context);
        Optional<Plan> report = submission.await(submission.enter(cluster, statement));
        new ReplayCommands(commands.streams(), context).awaitThoseOfTask();
        if (report.isPresent()) {
            results.writeReport(report.get());
        }
    }
}
