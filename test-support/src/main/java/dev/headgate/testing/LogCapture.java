package dev.headgate.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects what Headgate logs until it is closed. */
public final class LogCapture implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.headgate");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final List<String> startUps = new CopyOnWriteArrayList<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            String thrown = event.getThrowableProxy() == null
                    ? ""
                    : "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy());
            boolean routine =
                    event.getLevel().equals(Level.INFO) && event.getLoggerName().endsWith(".StartUpLine");
            (routine ? startUps : lines).add(event.getLevel() + " " + event.getFormattedMessage() + thrown);
        }
    };

    public LogCapture() {
        appender.start();
        logger.addAppender(appender);
    }

    /** Each event as its level, a space and its message, then any stack trace. {@link #startUps} are left out. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    /** The line that every limiter logs as it starts, unless that was a warning. */
    public List<String> startUps() {
        return List.copyOf(startUps);
    }

    @Override
    public void close() {
        logger.detachAppender(appender);
    }
}
