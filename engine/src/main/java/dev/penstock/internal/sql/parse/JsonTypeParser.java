package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_COMPILE_REGEXP;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads the parameters of the types JSON and Dynamic. */
final class JsonTypeParser {
    private final TokenStream tokens;
    private final Map<String, Type> typedPaths = new HashMap<>();
    private final Set<String> skippedPaths = new HashSet<>();
    private final Set<String> skippedPatterns = new HashSet<>();
    private int maxPaths = JsonType.JSON.maxPaths();
    private int maxTypes = JsonType.JSON.maxTypes();

    JsonTypeParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    Type dynamic() {
        if (!tokens.at("(")) {
            return DynamicType.DYNAMIC;
        }
        return tokens.parenthesized(() -> {
            tokens.expect("max_types =");
            return new DynamicType(tokens.integer());
        });
    }

    Type json() {
        tokens.optionalList(this::parameter);
        return new JsonType(maxPaths, maxTypes, typedPaths, skippedPaths, skippedPatterns);
    }

    private SourcePosition parameter() {
        SourcePosition place = tokens.place();
        if (tokens.accept("max_dynamic_paths =")) {
            maxPaths = tokens.integer();
        } else if (tokens.accept("max_dynamic_types =")) {
            maxTypes = tokens.integer();
        } else if (tokens.accept("SKIP REGEXP")) {
            skippedPatterns.add(pattern(place));
        } else if (tokens.accept("SKIP")) {
            skippedPaths.add(tokens.dottedName());
        } else {
            String path = tokens.dottedName();
            Type type = new TypeParser(tokens).type();
            // This refuses a type that a document cannot hold.
            DynamicValues.header(type);
            if (typedPaths.put(path, type) != null) {
                throw place.error(BAD_ARGUMENTS, "Path " + SqlQuoting.name(path) + " has two types");
            }
        }
        return place;
    }

    private String pattern(SourcePosition place) {
        try {
            return Pattern.compile(tokens.string()).pattern();
        } catch (PatternSyntaxException e) {
            throw place.error(CANNOT_COMPILE_REGEXP, "The pattern of SKIP REGEXP is not valid: " + e.getMessage());
        }
    }
}
