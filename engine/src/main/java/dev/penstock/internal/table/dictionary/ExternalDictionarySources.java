package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.parts.disk.UserFiles;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;

/** Reads the sources of dictionaries that lie outside the tables: HTTP and FILE. */
final class ExternalDictionarySources {
    private static final Duration DOWNLOAD_DEADLINE = Duration.ofSeconds(60);

    private final BoundedHttp http = new BoundedHttp(DOWNLOAD_DEADLINE, MemoryBudget.DICTIONARY_DOWNLOAD.bytes());
    private final UserFiles files;

    ExternalDictionarySources(Path userFiles) {
        files = new UserFiles(userFiles);
    }

    /** Does not contact the source. */
    void check(DictionaryClause source) {
        switch (source.name()) {
            case "HTTP" -> new HttpDictionarySource(source).check();
            case "FILE" -> {
                source.requireOnly("PATH", "FORMAT");
                files.resolve(source.require("PATH"));
            }
            default -> throw PenstockException.unsupported("The dictionary source " + source.name());
        }
        format(source);
    }

    Block read(DictionaryClause source, DictionaryLoader rows, QueryContext context) {
        try (InputStream input = source.name().equals("HTTP")
                ? new HttpDictionarySource(source).open(http, context.job())
                : files.open(source.require("PATH"))) {
            return rows.read(format(source), input, context);
        } catch (IOException e) {
            throw new PenstockException(ErrorCode.CANNOT_READ_ALL_DATA, "Cannot read the source: " + e, e);
        }
    }

    private static InputFormat format(DictionaryClause source) {
        String name = source.require("FORMAT");
        if (Formats.isColumnar(name)) {
            throw PenstockException.unsupported("The format " + name + " in a dictionary's source");
        }
        return Formats.input(name);
    }
}
