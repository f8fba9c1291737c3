package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.PenstockException;
import dev.penstock.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FunctionCallsTest {
    @Test
    void everyFunctionHasACallThatItTakes(@TempDir Path directory) throws IOException {
        FunctionCalls calls = new FunctionCalls();
        List<String> faults = new ArrayList<>();
        try (Penstock penstock = Penstock.open(directory)) {
            calls.setUp("default", 1).forEach(penstock::execute);
            for (Row function : penstock.query("SELECT name, syntax FROM system.functions WHERE alias_to = ''")) {
                String syntax = function.get("syntax", String.class);
                List<String> ofFunction = calls.of(function.get("name", String.class), syntax, "default");
                if (ofFunction.isEmpty()) {
                    faults.add(syntax + " has no call");
                }
                for (String call : ofFunction) {
                    try {
                        penstock.query("DESCRIBE (SELECT " + call + " FROM data)");
                    } catch (PenstockException e) {
                        faults.add(
                                call + ": " + e.getMessage().lines().findFirst().orElseThrow());
                    }
                }
            }
        }
        assertThat(String.join("\n", faults)).as("add lines to functions.txt").isEmpty();
    }
}
