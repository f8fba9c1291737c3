package dev.penstock.internal.format.avro;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.avro.Schema;

/** Creates readers that skip Avro values. Their work is bounded by the bytes skipped, even for recursive schemas. */
final class AvroSkippers {
    private static final int MAXIMUM_DEPTH = 500;
    private static final BinaryReader NOTHING = input -> {};

    private final AvroItemCounts items;
    private final IdentityHashMap<Schema, BinaryReader> records = new IdentityHashMap<>();

    /** The current nesting depth, first while the skippers are created and then while they run. */
    private int depth;

    AvroSkippers(AvroItemCounts items) {
        this.items = items;
    }

    /** Whether the values of a schema take no bytes. */
    boolean isEmpty(Schema schema) {
        return of(schema) == NOTHING;
    }

    BinaryReader of(Schema schema) {
        descend();
        try {
            return make(schema);
        } finally {
            depth--;
        }
    }

    private BinaryReader make(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> NOTHING;
            case BOOLEAN -> fixed(1);
            case INT, LONG, ENUM -> BinaryInput::varint;
            case FLOAT -> fixed(Float.BYTES);
            case DOUBLE -> fixed(Double.BYTES);
            case FIXED -> fixed(schema.getFixedSize());
            case STRING, BYTES -> input -> input.skip(input.zigzag());
            case UNION ->
                new AvroUnionReader(schema.getTypes().stream().map(this::of).toList());
            case ARRAY -> runs(of(schema.getElementType()));
            case MAP -> {
                BinaryReader value = of(schema.getValueType());
                yield runs(input -> {
                    input.skip(input.zigzag());
                    value.read(input);
                });
            }
            case RECORD -> record(schema);
        };
    }

    private static BinaryReader fixed(int width) {
        return width == 0 ? NOTHING : input -> input.skip(width);
    }

    private BinaryReader runs(BinaryReader item) {
        boolean empty = item == NOTHING;
        return input -> {
            descend();
            try {
                for (int left = items.nextBlockCount(input, empty);
                        left > 0;
                        left = items.nextBlockCount(input, empty)) {
                    for (; left > 0; left--) {
                        item.read(input);
                    }
                }
            } finally {
                depth--;
            }
        };
    }

    private BinaryReader record(Schema schema) {
        BinaryReader known = records.get(schema);
        if (known != null) {
            return known;
        }
        List<BinaryReader> fields = new ArrayList<>();
        BinaryReader skipper = input -> {
            descend();
            try {
                for (int i = 0; i < fields.size(); i++) {
                    fields.get(i).read(input);
                }
            } finally {
                depth--;
            }
        };
        // Known before its fields are, since one of them may be of this type.
        records.put(schema, skipper);
        for (Schema.Field field : schema.getFields()) {
            BinaryReader value = of(field.schema());
            if (value != NOTHING) {
                fields.add(value);
            }
        }
        BinaryReader made = fields.isEmpty() ? NOTHING : skipper;
        records.put(schema, made);
        return made;
    }

    private void descend() {
        if (depth == MAXIMUM_DEPTH) {
            throw new DataException(
                    TOO_DEEP_RECURSION, "An Avro value nests deeper than the limit of " + MAXIMUM_DEPTH + " levels");
        }
        depth++;
    }
}
