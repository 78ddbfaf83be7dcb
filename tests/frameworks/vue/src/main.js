import { createApp } from "vue";
import App from "./App.vue";
import "@vueform/toggle/themes/default.css";
import "./style.css";

createApp(App).mount("#app");
