package dev.penstock.internal.command.statement;

import com.google.common.base.Suppliers;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.file.FileFunctions;
import dev.penstock.internal.table.file.FileWriter;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.TimeZones;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Brings the rows of an INSERT from its data or its query to its table or its files. */
final class InsertStatement {

    private final Statement.Insert insert;
    private final FileFunctions files;
    private final byte[] head;
    private final InputStream rest;
    private final QueryContext context;

    /** The request is the head, which has been parsed, and then the rest. */
    InsertStatement(Statement.Insert insert, FileFunctions files, byte[] head, InputStream rest, QueryContext context) {
        this.insert = insert;
        this.files = files;
        this.head = head;
        this.rest = rest;
        this.context = context;
    }

    void run(Reply reply) throws IOException {
        if (insert.target() instanceof Statement.IntoFunction function) {
            writeFiles(function, reply);
            return;
        }
        try (InsertCommand insertion =
                InsertCommand.into(((Statement.IntoTable) insert.target()).name(), insert.columns(), context)) {
            addTo(insertion.rows());
            insertion.commit(reply);
        }
    }

    private void writeFiles(Statement.IntoFunction target, Reply reply) throws IOException {
        QueryContext own = context.callingOut();
        Optional<Supplier<Plan>> selected = insert instanceof Statement.InsertSelect select
                ? Optional.of(Suppliers.memoize(() -> TimeZones.within(
                        QuerySettings.timeZone(own.settings()), () -> Analyzer.result(select.query(), own))))
                : Optional.empty();
        try (FileWriter writer = files.write(
                Analyzer.fileCall(target.function(), own),
                target.partitionBy(),
                selected.map(plan -> () -> plan.get().fields()),
                own)) {
            InsertedBlocks rows = new InsertedBlocks(
                    writer.structure(), writer.structure(), insert.columns(), false, writer::add, context);
            if (selected.isPresent()) {
                rows.addSelected(selected.get());
            } else {
                addTo(rows);
            }
            writer.publish();
            rows.reportTo(reply);
        }
    }

    private void addTo(InsertedBlocks rows) throws IOException {
        if (!(insert instanceof Statement.InsertData sent)) {
            rows.addQuery(((Statement.InsertSelect) insert).query());
            return;
        }
        Optional<BlockChannel> client =
                context.caller().client().blocks().filter(unused -> !hasInlineData(sent.dataOffset()));
        InputFormat format = files.formats().input(client.isPresent() ? "Native" : sent.format(), context.job());
        InputStream data = client.isPresent()
                ? rows.header(sent.input()).requestData(client.get(), context)
                : data(sent.dataOffset());
        if (sent.input() == null) {
            rows.addData(format, data);
        } else {
            rows.addDataThrough(sent.input(), format, data);
        }
    }

    private boolean hasInlineData(int offset) {
        return head.length == Parser.MAXIMUM_STATEMENT_BYTES
                || IntStream.range(offset, head.length).anyMatch(at -> !Ascii.isSpace(head[at]) && head[at] != ';');
    }

    /** The data starts after the blanks and the one line end that follow the statement. */
    private InputStream data(int offset) {
        int start = offset;
        while (start < head.length && (head[start] == ' ' || head[start] == '\t' || head[start] == '\r')) {
            start++;
        }
        if (start < head.length && head[start] == '\n') {
            start++;
        }
        return new SequenceInputStream(new ByteArrayInputStream(head, start, head.length - start), rest);
    }
}
