package dev.penstock.internal.table.file;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.duckdb.ParquetFormat;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.arrow.ArrowDecoder;
import dev.penstock.internal.format.arrow.ArrowEncoder;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.parts.parquet.ExternalParquetFile;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The formats of files, and of what a statement takes and gives: those that Kafka's messages can have too, and the columnar ones, which must be closed. */
public record FileFormats(Path temporaryDirectory) {
    private record ArrowOutput(String name, ArrowEncoder.Purpose purpose) implements OutputFormat {
        @Override
        public String contentType() {
            return "application/octet-stream";
        }

        @Override
        public Encoder encoder(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas) {
            return new ArrowEncoder(fields, settings, output, purpose);
        }
    }

    public InputFormat input(String name, QueryJob job) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "parquet" -> new ParquetFormat(temporaryDirectory, job, ExternalParquetFile::adapt);
            case "arrow", "arrowstream" ->
                (fields, settings, expressions, schemas) -> ArrowDecoder.of(fields, settings);
            default -> Formats.input(name);
        };
    }

    public OutputFormat output(String name, QueryJob job) {

        return switch (name.toLowerCase(Locale.ROOT)) {
            case "parquet" -> new ParquetFormat(temporaryDirectory, job, ExternalParquetFile::adapt);
            case "arrow" -> new ArrowOutput("Arrow", ArrowEncoder.Purpose.FILE);
            case "arrowstream" -> new ArrowOutput("ArrowStream", ArrowEncoder.Purpose.STREAM);
            default -> Formats.output(name);
        };
    }
}
