package dev.penstock.internal.table.file;

import dev.penstock.PenstockException;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.registry.Formats;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the name of a file says: its format and its compression, in any case of letters. */
final class FileExtensions {

    private static final Map<String, String> FORMATS =
            Map.of("bin", "RowBinary", "pb", "Protobuf", "arrows", "ArrowStream");
    private static final Set<String> ARCHIVES = Set.of("zip", "tar", "tgz", "7z");

    private FileExtensions() {}

    static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    static Compression compression(String path) {
        return Compression.named(extension(path)).orElse(Compression.NONE);
    }

    static Optional<String> format(String path) {
        String extension =
                extension(compression(path) == Compression.NONE ? path : path.substring(0, path.lastIndexOf('.')));
        if (ARCHIVES.contains(extension) || path.contains(" :: ")) {
            throw PenstockException.unsupported("An archive of files");
        }
        return Optional.of(FORMATS.getOrDefault(extension, extension)).filter(Formats::isKnown);
    }

    private static String extension(String path) {
        int dot = name(path).lastIndexOf('.');
        return dot < 0 ? "" : name(path).substring(dot + 1).toLowerCase(Locale.ROOT);
    }

    /** The path itself, and then the path with 1, 2 and so on before its extensions. */
    static Stream<String> numbered(String path) {
        int dot = path.indexOf('.', path.lastIndexOf('/') + 1);
        int at = dot < 0 ? path.length() : dot;
        return Stream.iterate(0, number -> number + 1)
                .map(number -> number == 0 ? path : path.substring(0, at) + "." + number + path.substring(at));
    }
}
