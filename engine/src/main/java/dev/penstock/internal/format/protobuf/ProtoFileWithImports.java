package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_PROTOBUF_SCHEMA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A parsed {@code .proto} file, and after it all that it imports.
 *
 * @param missing the imports that were not found
 */
record ProtoFileWithImports(List<ProtoFile> files, List<String> missing) {
    private static final Pattern BUILT_IN = Pattern.compile("(google|confluent)/[\\w/]+\\.proto");

    /** These come with protoc, and define only options for the generators of code. */
    private static final Pattern FEATURES = Pattern.compile("google/protobuf/\\w+_features\\.proto");

    private static final int MAXIMUM_FILES = 1000;
    private static final int LONGEST_COMPLAINT = 400;

    static ProtoFileWithImports parse(String name, String text, Function<String, Optional<String>> imports) {
        List<ProtoFile> files = new ArrayList<>(List.of(ProtoParser.parse(name, text)));
        List<String> missing = new ArrayList<>();
        Set<String> named = new HashSet<>(Set.of(name));
        for (int i = 0; i < files.size(); i++) {
            files.get(i).imports().stream()
                    .filter(imported -> !FEATURES.matcher(imported).matches())
                    .filter(named::add)
                    .forEach(imported -> imports.apply(imported)
                            .or(() -> builtIn(imported))
                            .ifPresentOrElse(
                                    found -> files.add(ProtoParser.parse(imported, found)),
                                    () -> missing.add(imported)));
            if (files.size() > MAXIMUM_FILES) {
                throw broken(name + " imports more than the limit of " + MAXIMUM_FILES + " files");
            }
        }
        return new ProtoFileWithImports(files, missing);
    }

    /** Google's files come from its own jars. Confluent's lie beside this class. */
    private static Optional<String> builtIn(String name) {
        if (!BUILT_IN.matcher(name).matches()) {
            return Optional.empty();
        }
        try (InputStream resource =
                ProtoFileWithImports.class.getResourceAsStream(name.startsWith("google/") ? "/" + name : name)) {
            return resource == null ? Optional.empty() : Optional.of(new String(resource.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static PenstockException broken(String complaint) {
        return new PenstockException(
                CANNOT_PARSE_PROTOBUF_SCHEMA,
                "Cannot use the Protobuf schema: "
                        + complaint.substring(0, Math.min(complaint.length(), LONGEST_COMPLAINT)));
    }
}
