package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code JSONMergePatch}. Objects are merged key by key, and otherwise the last value counts. As in ClickHouse, null is a value and removes no key. */
final class JsonMerge {
    static final FunctionDefinition ROW = scalar("JSONMergePatch", "jsonMergePatch")
            .takes(TEXT)
            .repeated(TEXT)
            .kernel(STRING, JsonMerge::compute);

    private JsonMerge() {}

    private static Column compute(KernelInput input) {
        List<JsonDocuments> arguments = input.columns().stream()
                .map(column -> JsonDocuments.of((BytesColumn) column))
                .toList();
        return BytesColumn.of(input.rowCount(), (row, result) -> {
            List<JsonValue> objects = new ArrayList<>();
            for (JsonDocuments documents : arguments) {
                JsonValue root = documents.root(row);
                if (root == null || root.form() != JsonValue.Form.OBJECT) {
                    throw new DataException(
                            BAD_ARGUMENTS,
                            "Argument " + (objects.size() + 1)
                                    + " of function JSONMergePatch is not a valid JSON object");
                }
                objects.add(root);
            }
            result.write(Bytes.of(merge(objects, new StringBuilder()).toString()));
        });
    }

    /** Several values are all objects. */
    private static StringBuilder merge(List<JsonValue> values, StringBuilder output) {
        if (values.size() == 1) {
            return JsonMinifier.MERGED.append(values.get(0), output);
        }
        Map<Bytes, List<JsonValue>> members = new LinkedHashMap<>();
        for (JsonValue object : values) {
            for (JsonValue member : object.children()) {
                List<JsonValue> earlier = members.computeIfAbsent(member.key(), unused -> new ArrayList<>());
                if (!earlier.isEmpty()
                        && (member.form() != JsonValue.Form.OBJECT
                                || earlier.get(0).form() != JsonValue.Form.OBJECT)) {
                    earlier.clear();
                }
                earlier.add(member);
            }
        }
        output.append('{');
        String separator = "";
        for (Map.Entry<Bytes, List<JsonValue>> member : members.entrySet()) {
            merge(
                    member.getValue(),
                    JsonMinifier.MERGED
                            .appendString(member.getKey(), output.append(separator))
                            .append(':'));
            separator = ",";
        }
        return output.append('}');
    }
}
