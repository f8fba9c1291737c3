package dev.penstock.internal.format.infer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;

/** Infers column types from sampled JSON messages. */
final class JsonTypeInference {
    /** What lies deeper is kept as text. */
    private static final int MAXIMUM_DEPTH = 10;

    /** As the decoder does, it takes a raw tab or line feed in a string, NaN, and comments and a last comma between rows. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();

    private static final Pattern CODE_FENCE = Pattern.compile("(?m)^```.*");

    private final Settings settings;
    private final InferredType rows = new InferredType();

    private JsonTypeInference(Settings settings) {
        this.settings = settings;
    }

    /** Messages that are not rows are passed over. */
    static InferredType of(List<Bytes> messages, Settings settings) {
        JsonTypeInference shapes = new JsonTypeInference(settings);
        messages.stream()
                .filter(JsonTypeInference::isRows)
                .forEach(message -> visit(message, parser -> shapes.add(parser, shapes.rows, 0)));
        return shapes.rows;
    }

    /** Whether the message is objects, back to back or in an array. */
    static boolean isRows(Bytes message) {
        return visit(message, JsonParser::skipChildren);
    }

    /** The rows that a text starts with, without what is cut short or malformed after them. */
    static Bytes leadingRows(Bytes start) {
        String text = CODE_FENCE.matcher(start.toString()).replaceAll("");
        List<String> rows = new ArrayList<>();
        visit(start, parser -> {
            int from = (int) parser.currentTokenLocation().getCharOffset();
            parser.skipChildren();
            rows.add(text.substring(from, (int) parser.currentLocation().getCharOffset()));
        });
        return Bytes.of(String.join("\n", rows));
    }

    private static boolean visit(Bytes message, IOConsumer<JsonParser> visitor) {
        try (JsonParser parser =
                JSON.createParser(CODE_FENCE.matcher(message.toString()).replaceAll(""))) {
            boolean listed = parser.nextToken() == JsonToken.START_ARRAY;
            if (listed) {
                parser.nextToken();
            }
            for (; parser.currentToken() == JsonToken.START_OBJECT; parser.nextToken()) {
                visitor.accept(parser);
            }
            return listed
                    ? parser.currentToken() == JsonToken.END_ARRAY && parser.nextToken() == null
                    : parser.currentToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    private void add(JsonParser parser, InferredType shape, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isStructStart() && depth > MAXIMUM_DEPTH) {
            parser.skipChildren();
            shape.addLiteral("");
        } else if (token == JsonToken.START_OBJECT) {
            shape.addObject();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName();
                parser.nextToken();
                add(parser, shape.member(name), depth + 1);
            }
        } else if (token == JsonToken.START_ARRAY) {
            shape.addArray();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                add(parser, shape.nextElement(), depth + 1);
            }
        } else if (token == JsonToken.VALUE_STRING) {
            shape.addText(parser.getText(), settings);
        } else if (token == JsonToken.VALUE_NUMBER_FLOAT && parser.isNaN()) {
            shape.addNonFinite();
        } else if (token != JsonToken.VALUE_NULL) {
            shape.addLiteral(parser.getText());
        }
    }
}
