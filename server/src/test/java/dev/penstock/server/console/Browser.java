package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.CommandInfo;
import org.openqa.selenium.remote.HttpCommandExecutor;
import org.openqa.selenium.remote.RemoteExecuteMethod;
import org.openqa.selenium.remote.RemoteWebDriver;
import org.openqa.selenium.remote.http.HttpClient;
import org.openqa.selenium.remote.http.HttpMethod;

/** Headless Chromium. Each step waits until the page allows it. */
final class Browser implements AutoCloseable {
    private static final String DEV_TOOLS = "devTools";
    private static final int WIDE_PIXELS = 1360;
    private static final int PHONE_PIXELS = 390;

    private final ChromeDriverService service;
    private final RemoteWebDriver driver;

    Browser(Path chromium, Path chromedriver, Path downloads) throws IOException {
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1360,1000",
                        "--disable-gpu",
                        "--disable-software-rasterizer",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-extensions",
                        "--disable-back-forward-cache",
                        "--disable-site-isolation-trials",
                        "--disable-dev-shm-usage",
                        "--force-prefers-reduced-motion");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setAcceptInsecureCerts(true);
        options.setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL", LogType.PERFORMANCE, "ALL"));
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.toFile())
                .withTimeout(Duration.ofMinutes(1))
                .build();
        service.start();
        try {
            driver = new RemoteWebDriver(
                    new HttpCommandExecutor(
                            HttpClient.Factory.createDefault().createClient(service.getUrl()),
                            Map.of(DEV_TOOLS, new CommandInfo("/session/:sessionId/goog/cdp/execute", HttpMethod.POST)),
                            service.getUrl()),
                    options);
            resize(WIDE_PIXELS);
        } catch (RuntimeException e) {
            service.stop();
            throw e;
        }
    }

    static Optional<Path> onPath(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptionsInstanceOf(WebDriverException.class);
    }

    void open(URI url) {
        driver.get(url.toString());
    }

    /** Goes to a document that runs no script, unless it is open already, and forgets what its origin has stored. */
    void reset(URI document) {
        if (!document.toString().equals(driver.getCurrentUrl())) {
            open(document);
        }
        evaluate("[sessionStorage.clear(), localStorage.clear()]");
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** Lays the page out at that width, and returns once it has been drawn. */
    void resize(int pixels) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 860, "deviceScaleFactor", 1, "mobile", false));
        driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    }

    /**
     * Fails if the page scrolls sideways on a phone. With {@code -Dconsole.screenshots=DIRECTORY}, it also saves a wide
     * and a narrow picture of the page.
     */
    void screenshot(String name) {
        evaluate("scrollTo(0, 0)");
        save(name + "-wide");
        onPhone(() -> {
            save(name + "-narrow");
            assertThat(evaluate("document.documentElement.scrollWidth"))
                    .asInstanceOf(InstanceOfAssertFactories.LONG)
                    .isLessThanOrEqualTo(PHONE_PIXELS);
        });
    }

    void onPhone(Runnable steps) {
        resize(PHONE_PIXELS);
        try {
            steps.run();
        } finally {
            resize(WIDE_PIXELS);
        }
    }

    private void save(String name) {
        String directory = System.getProperty("console.screenshots");
        if (directory != null) {
            Map<?, ?> picture = (Map<?, ?>)
                    devTools(
                            "Page.captureScreenshot",
                            Map.of(
                                    "captureBeyondViewport",
                                    true,
                                    "clip",
                                    evaluate(
                                            "{x: 0, y: 0, width: innerWidth, height: document.documentElement.scrollHeight, scale: 1}")));
            try {
                Files.write(
                        Files.createDirectories(Path.of(directory)).resolve(name + ".png"),
                        Base64.getDecoder().decode((String) picture.get("data")));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Object devTools(String command, Map<String, ?> parameters) {
        return new RemoteExecuteMethod(driver).execute(DEV_TOOLS, Map.of("cmd", command, "params", parameters));
    }

    /** Sends keys to whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Presses a key while Control is held. */
    void pressWithControl(CharSequence key) {
        new Actions(driver)
                .keyDown(Keys.CONTROL)
                .sendKeys(key)
                .keyUp(Keys.CONTROL)
                .perform();
    }

    /** Presses Tab until the element with that text has the focus, and then Enter. */
    void activateByKeyboard(String text) {
        eventually()
                .alias("the focus on " + text)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    boolean isThere = (Boolean) driver.executeScript(
                            "return document.activeElement.matches('a, button') && document.activeElement.innerText.startsWith(arguments[0])",
                            text);
                    press(isThere ? Keys.ENTER : Keys.TAB);
                    return isThere;
                });
    }

    /** Clicks where the pointer is, as a click of its own and not as the second of a double click. */
    void clickAgain() {
        driver.executeScript("[...document.querySelectorAll(':hover')].at(-1).click()");
    }

    /** Clicks the first of the selected elements whose text starts so. */
    void click(String selector, String text) {
        eventually().alias("a click on " + text).until(() -> {
            WebElement target = (WebElement) driver.executeScript(
                    "return [...document.querySelectorAll(arguments[0])].find(each => each.innerText.startsWith(arguments[1]) && !each.disabled && each.ariaDisabled !== 'true' && each.checkVisibility())",
                    selector,
                    text);
            if (target != null) {
                target.click();
            }
            return target != null;
        });
    }

    /** Picks the option of a dropdown whose text starts so. */
    void choose(String selector, String text) {
        eventually().untilAsserted(() -> {
            int index = Iterables.indexOf(texts(selector + " option"), label -> label.startsWith(text));
            assertThat(index).as("the option " + text).isNotNegative();
            driver.findElements(By.cssSelector(selector + " option")).get(index).click();
        });
    }

    void type(String selector, CharSequence... keys) {
        eventually().untilAsserted(() -> {
            WebElement field = driver.findElement(By.cssSelector(selector));
            field.clear();
            field.sendKeys(keys);
        });
    }

    /** Replaces the editor's text as if it were pasted, since typing takes an event for each character. */
    void write(String script) {
        eventually().until(() -> driver.executeScript("""
                const editor = document.querySelector('.cm-content');
                const clipboardData = new DataTransfer();
                clipboardData.setData('text/plain', arguments[0]);
                editor.focus();
                editor.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', ctrlKey: true}));
                return !editor.dispatchEvent(new ClipboardEvent('paste', {clipboardData, cancelable: true}))""", script).equals(true));
    }

    /** As if it were pasted into a field. */
    void paste(String selector, String text) {
        driver.executeScript(
                "document.querySelector(arguments[0]).select(); document.execCommand('insertText', false, arguments[1])",
                selector,
                text);
    }

    /** Waits for the selected elements to have exactly these texts. */
    void expect(String selector, String... texts) {
        eventually().untilAsserted(() -> assertThat(texts(selector)).containsExactly(texts));
    }

    void expectWithin(String selector, String... parts) {
        eventually()
                .untilAsserted(
                        () -> assertThat(String.join("\n", texts(selector))).contains(parts));
    }

    List<String> texts(String selector) {
        List<?> texts = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)", selector);
        return texts.stream().map(String::valueOf).toList();
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** The addresses that pages have asked for since the last call, whether or not the request was let through. */
    List<String> requests() throws IOException {
        ObjectMapper json = new ObjectMapper();
        List<String> urls = new ArrayList<>();
        for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
            JsonNode event = json.readTree(entry.getMessage()).path("message");
            if (event.path("method").asText().equals("Network.requestWillBeSent")) {
                urls.add(event.at("/params/request/url").asText());
            }
        }
        return urls;
    }

    /** Scripts' errors and breaches of the page's policy, since the last call. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*/(\\?.*|favicon.ico) - Failed to load resource.*"))
                .toList();
    }

    @Override
    public void close() {
        try {
            driver.quit();
        } finally {
            service.stop();
        }
    }
}
