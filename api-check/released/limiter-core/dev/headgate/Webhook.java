package dev.headgate;

public final class Webhook {
    Webhook() {}
    public boolean equals(Object other) { throw null; }
    public int hashCode() { throw null; }
    public static dev.headgate.Webhook to(java.net.URI url) { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Webhook withFormat(dev.headgate.Webhook.Format format) { throw null; }
    public dev.headgate.Webhook withSecret(String secret) { throw null; }
    public enum Format {
        JSON,
        SLACK,
        WECOM,
        DINGTALK,
        FEISHU;
    }
}
