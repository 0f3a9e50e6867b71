// Puts the site's address in each command, and makes the Copy buttons work.
{
  const top = new URL("..", document.currentScript.src)
  // What is left means nothing to a shell or to JSON between double quotes.
  const encode = (character) => "%" + character.charCodeAt(0).toString(16).toUpperCase()
  const path = top.pathname.slice(0, -1).replace(/[^\w.~/%:-]/g, encode)
  const blanks = document.querySelectorAll(".command var")
  for (const blank of blanks) blank.replaceWith(`${top.protocol}//${top.host}${path}`)

  if (blanks.length) {
    document.getElementById("plain-http").hidden = top.protocol !== "http:"
    // Other programs read a site only from a server.
    if (top.protocol === "file:") document.getElementById("other-ways")?.remove()
  }

  async function copy(code) {
    if (navigator.clipboard) return navigator.clipboard.writeText(code.textContent)
    // A page on plain HTTP has no `navigator.clipboard`.
    getSelection().selectAllChildren(code)
    if (!document.execCommand("copy")) throw new Error("the browser refused")
  }

  function report(button, label, sentence) {
    const status = document.getElementById("copied")
    button.textContent = label
    status.textContent = sentence
    setTimeout(() => {
      button.textContent = "Copy"
      status.textContent = ""
    }, 2000)
  }

  document.addEventListener("click", async (event) => {
    const button = event.target.closest(".command button")
    if (!button) return
    const code = button.previousElementSibling
    try {
      await copy(code)
      report(button, "Copied", "The command was copied.")
    } catch {
      getSelection().selectAllChildren(code)
      report(button, "Selected", "The browser would not copy the command, so it is selected.")
    }
  })
}
