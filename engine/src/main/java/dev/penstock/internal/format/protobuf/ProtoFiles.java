package dev.penstock.internal.format.protobuf;

import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_PROTOBUF_SCHEMA;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import dev.penstock.internal.error.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A parsed {@code .proto} file, and after it all that it imports.
 *
 * @param missing the imports that were not found
 */
record ProtoFiles(List<ProtoFileElement> files, List<String> missing) {
    private static final Pattern WELL_KNOWN = Pattern.compile("google/protobuf/\\w+\\.proto");
    private static final int MAXIMUM_FILES = 1000;
    private static final int LONGEST_COMPLAINT = 300;

    static ProtoFiles parse(String name, String text, Function<String, Optional<String>> imports) {
        List<ProtoFileElement> files = new ArrayList<>(List.of(parse(name, text)));
        List<String> missing = new ArrayList<>();
        Set<String> named = new HashSet<>(Set.of(name));
        for (int i = 0; i < files.size(); i++) {
            ProtoFileElement file = files.get(i);
            for (List<String> names : List.of(file.getImports(), file.getPublicImports(), file.getWeakImports())) {
                names.stream()
                        .filter(named::add)
                        .forEach(imported -> imports.apply(imported)
                                .or(() -> wellKnown(imported))
                                .ifPresentOrElse(
                                        found -> files.add(parse(imported, found)), () -> missing.add(imported)));
            }
            if (files.size() > MAXIMUM_FILES) {
                throw broken(name + " imports more than the limit of " + MAXIMUM_FILES + " files");
            }
        }
        return new ProtoFiles(files, missing);
    }

    private static ProtoFileElement parse(String name, String text) {
        try {
            return ProtoParser.Companion.parse(
                    Location.get(name), text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (RuntimeException | StackOverflowError e) {
            // Wire refuses with exceptions of several kinds, and recurses as deep as the text nests.
            String complaint = Objects.requireNonNullElse(e.getMessage(), name + " is malformed or nests too deeply");
            throw broken(complaint.substring(0, Math.min(complaint.length(), LONGEST_COMPLAINT)));
        }
    }

    /** Wire brings Google's files. */
    private static Optional<String> wellKnown(String name) {
        if (!WELL_KNOWN.matcher(name).matches()) {
            return Optional.empty();
        }
        try (InputStream resource = ProtoParser.class.getResourceAsStream("/" + name)) {
            return resource == null ? Optional.empty() : Optional.of(new String(resource.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static PenstockException broken(String complaint) {
        return new PenstockException(CANNOT_PARSE_PROTOBUF_SCHEMA, "Cannot use the Protobuf schema: " + complaint);
    }
}
