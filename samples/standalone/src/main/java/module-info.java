module example {
    requires dev.headgate;
}
