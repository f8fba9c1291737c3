package dev.penstock.benchmarks.micro;

import dev.penstock.benchmarks.rig.Registry;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Some messages of a workload, and a decoder that already has their schema. */
final class Sample {
    private final List<byte[]> messages;
    private final List<InputField> fields;
    private final Decoder decoder;

    Sample(Workload workload, int count) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        messages = IntStream.range(0, count)
                .mapToObj(number -> workload.messages().make(number, random))
                .toList();
        TupleType columns = (TupleType) Parser.type("Tuple(" + workload.columns() + ")");
        fields = IntStream.range(0, columns.names().size())
                .mapToObj(i -> new InputField(
                        columns.names().get(i), columns.elements().get(i), false))
                .toList();
        try (Registry registry = new Registry()) {
            decoder = Formats.input(workload.format())
                    .decoder(
                            fields,
                            QuerySettings.defaults().with(Map.of(FormatSettings.REGISTRY_URL.name(), registry.url())),
                            new NoExpressions(),
                            new SchemaSources(Path.of("format_schemas")));
            decode();
        }
    }

    List<InputField> fields() {
        return fields;
    }

    Block decode() {
        for (byte[] message : messages) {
            decoder.decodeMessage(message, 0, message.length);
        }
        return decoder.takeBlock();
    }

    private static final class NoExpressions implements ExpressionReader {
        @Override
        public Object evaluate(Bytes expression, Type type) {
            throw new IllegalStateException("No workload has SQL in its messages");
        }

        @Override
        public Type type(String name) {
            return Parser.type(name);
        }
    }
}
