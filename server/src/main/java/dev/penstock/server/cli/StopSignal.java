package dev.penstock.server.cli;

import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jline.utils.Signals;
import picocli.CommandLine;

/**
 * Turns SIGTERM, Ctrl-C and a closed terminal into an ordinary return from the command. A shutdown hook could neither
 * choose the exit code nor rely on the libraries, whose own hooks would run beside it.
 */
final class StopSignal {
    private StopSignal() {}

    /** Returns a latch that opens at the first signal. A process that still runs after the timeout is halted. */
    static CountDownLatch listen(Duration timeout, PrintStream errors) {
        CountDownLatch stop = new CountDownLatch(1);
        for (String name : List.of("TERM", "INT", "HUP")) {
            Signals.register(name, () -> {
                stop.countDown();
                CompletableFuture.delayedExecutor(timeout.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(() -> {
                            errors.println("penstock: Stopping took too long, so the process ends here");
                            Runtime.getRuntime().halt(CommandLine.ExitCode.SOFTWARE);
                        });
            });
        }
        return stop;
    }
}
