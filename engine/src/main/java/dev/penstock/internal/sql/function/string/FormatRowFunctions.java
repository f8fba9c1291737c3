package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.NONDETERMINISTIC;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NAMES;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** {@code formatRow}, which writes its arguments as one row of an output format. */
public final class FormatRowFunctions {
    /** Those that do not write row by row, or that call a registry. */
    private static final Pattern UNFIT_FORMATS =
            Pattern.compile("(?i)Pretty.*|Native|Null|.*Columns|Avro|.*Confluent|Parquet|Arrow.*");

    public static final List<FunctionDefinition> ROWS =
            List.of(row("formatRow", false), row("formatRowNoNewline", true));

    private FormatRowFunctions() {}

    private static FunctionDefinition row(String name, boolean cutsNewline) {
        return scalar(name)
                .takes(TEXT, ANY)
                .repeated(ANY)
                .with(SEES_NAMES, SEES_NULLS, DROPS_LOW_CARDINALITY, NONDETERMINISTIC)
                .by(arguments -> bind(arguments, cutsNewline));
    }

    private static Term bind(Arguments arguments, boolean cutsNewline) {
        String name = arguments.constantText(0);
        List<Term> values = arguments.all().subList(1, arguments.count() - 1);
        if (values.isEmpty()) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function formatRow needs a format and at least one value");
        }
        if (UNFIT_FORMATS.matcher(name).matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Function formatRow cannot write single rows in the format " + SqlQuoting.name(name));
        }
        OutputFormat format = Formats.output(name);
        List<?> names = (List<?>) arguments.constant(arguments.get(arguments.count() - 1));
        List<Field> fields = IntStream.range(0, values.size())
                .mapToObj(i ->
                        new Field(names.get(i + 1).toString(), values.get(i).type()))
                .toList();
        Settings settings = arguments.environment().settings();
        SchemaSources schemas = arguments.environment().schemas();
        ZoneId zone = TimeZones.current();
        // A kernel sees no row in which an argument is NULL, so the values come as one tuple.
        return Terms.kernel(
                STRING,
                input -> write(
                        (TupleColumn) input.column(0),
                        output -> TimeZones.within(zone, () -> format.encoder(fields, settings, output, schemas)),
                        cutsNewline),
                Terms.tuple(values));
    }

    private static Column write(TupleColumn values, Function<OutputStream, Encoder> encoders, boolean cutsNewline) {
        Block rows = new Block(values.elements(), values.size());
        BytesColumn results = new BytesColumn();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Encoder encoder = encoders.apply(output);
        try {
            for (int row = 0; row < rows.rowCount(); row++) {
                encoder.write(rows.take(new int[] {row}));
                encoder.finish(Duration.ZERO);
                byte[] text = output.toByteArray();
                results.add(
                        text,
                        0,
                        text.length - (cutsNewline && text.length > 0 && text[text.length - 1] == '\n' ? 1 : 0));
                output.reset();
                encoder = encoder.restart() ? encoder : encoders.apply(output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return results;
    }
}
