// The front page's ranked filter. Its words are kept in the address, as `?q=`.
//
// It shows copies of the best few cards, and leaves the whole list untouched. So a key press
// costs one pass over some strings, however long that list is.
{
  const AT_ONCE = 30
  // What it is worth to match a whole word, the start of one, or its middle.
  const WHOLE = 6
  const START = 4
  const MIDDLE = 1
  // Unicode does not split these into a letter and an accent.
  const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" }
  const byId = (id) => document.getElementById(id)
  const input = byId("filter")
  const list = byId("matches").querySelector("ul")
  const total = byId("count").textContent

  // "Résumé-Writer" becomes " resume writer ". `+` and `#` stay, for C++ and C#.
  function folded(text) {
    const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase()
    const latin = plain.replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter])
    return ` ${latin.replace(/[^\p{L}\p{M}\p{N}+#]+/gu, " ").trim()} `
  }

  const skills = Array.from(byId("all").querySelectorAll("li"), (card) => ({
    card,
    name: folded(card.querySelector("h2").textContent),
    description: folded(card.querySelector(".description").textContent),
  }))

  // Words in quotes stay together. Phones type curly ones, and the last may not be closed yet.
  function termsOf(query) {
    const terms = []
    query.split(/["“”„]/).forEach((part, index) => {
      const text = folded(part).trim()
      const isQuoted = index % 2 === 1
      terms.push(...(isQuoted ? [text] : text.split(" ")))
    })
    // The longest is likely the rarest, and so rules most skills out soonest.
    return [...new Set(terms.filter(Boolean))].sort((one, other) => other.length - one.length)
  }

  // 0 is no match.
  function fit(text, term) {
    let best = 0
    for (let at = text.indexOf(term); at >= 0 && best < WHOLE; at = text.indexOf(term, at + 1)) {
      const isWhole = text[at + term.length] === " "
      if (text[at - 1] === " ") best = isWhole ? WHOLE : START
      else best ||= MIDDLE
    }
    return best
  }

  function score(skill, terms, query) {
    let sum = 0
    for (const term of terms) {
      const worth = 10 * fit(skill.name, term) + 3 * fit(skill.description, term)
      if (!worth) return 0
      sum += worth
    }
    if (skill.name.trim() === query) return Infinity
    if (skill.name.startsWith(query, 1)) sum += 20
    if (terms.length > 1) sum += 10 * fit(skill.name, query) + 3 * fit(skill.description, query)
    // Of two that fit alike, the shorter name has less that was not asked for.
    return sum + 1 / skill.name.length
  }

  function ranked(terms, text) {
    const query = folded(text).trim()
    const matches = []
    for (const skill of skills) {
      const worth = score(skill, terms, query)
      if (worth) matches.push({ worth, card: skill.card })
    }
    return matches.sort((one, other) => other.worth - one.worth)
  }

  function show(most) {
    const terms = termsOf(input.value)
    const isFiltered = terms.length > 0
    const matches = isFiltered ? ranked(terms, input.value) : []
    list.replaceChildren(...matches.slice(0, most).map((match) => match.card.cloneNode(true)))
    byId("count").textContent = isFiltered ? `${matches.length.toLocaleString("en")} of ${total}` : total
    byId("nothing").hidden = matches.length > 0
    byId("more").hidden = matches.length <= most
    byId("matches").hidden = !isFiltered
    byId("all").classList.toggle("away", isFiltered)
  }

  function showAndRemember(most) {
    show(most)
    const address = new URL(location)
    if (input.value.trim()) address.searchParams.set("q", input.value)
    else address.searchParams.delete("q")
    history.replaceState({ most }, "", address)
  }

  function restore() {
    input.value = new URLSearchParams(location.search).get("q") ?? ""
    show(history.state?.most ?? AT_ONCE)
  }

  input.addEventListener("input", () => showAndRemember(AT_ONCE))
  byId("more").addEventListener("click", () => {
    const shown = list.children.length
    showAndRemember(shown + 3 * AT_ONCE)
    list.children[shown].querySelector("a").focus()
  })
  byId("clear").addEventListener("click", () => {
    input.value = ""
    showAndRemember(AT_ONCE)
    input.focus()
  })
  addEventListener("popstate", restore)
  restore()
}
