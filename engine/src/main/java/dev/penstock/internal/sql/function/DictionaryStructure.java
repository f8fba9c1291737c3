package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.type.Field;
import java.util.List;
import java.util.Optional;

/**
 * The columns of a dictionary, and how a lookup finds its row.
 *
 * @param fields the key's, then the two bounds of a range if there is one, and then the attributes
 * @param parent the name of the HIERARCHICAL attribute
 */
public record DictionaryStructure(List<Field> fields, int keyCount, Matching matching, Optional<String> parent) {
    public enum Matching {
        /** The first row that has the key. */
        FIRST_ROW,
        LAST_ROW,
        /** Of the key's ranges that contain a point, the one that starts first, and then ends first. */
        LEAST_RANGE,
        GREATEST_RANGE,
        /** The narrowest network that contains an IP address. */
        LONGEST_PREFIX,
        /** The one row that a Join table has for the key. Only joinGet reads it. */
        JOIN_KEY
    }

    public boolean hasRanges() {
        return matching == Matching.LEAST_RANGE || matching == Matching.GREATEST_RANGE;
    }

    public List<Field> keyFields() {
        return fields.subList(0, keyCount);
    }

    public List<Field> attributes() {
        return fields.subList(keyCount + (hasRanges() ? 2 : 0), fields.size());
    }

    /** The index of a field, or -1. */
    public int indexOf(String name) {
        return fields.stream().map(Field::name).toList().indexOf(name);
    }
}
